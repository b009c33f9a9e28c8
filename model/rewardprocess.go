package model

import "gonum.org/v1/gonum/mat"

// A RewardProcess is a problem on the states that can be visited, numbered 0 … N−1.
// It is what an algorithm learns from, and what the values in a test refer to.
type RewardProcess struct {
	Problem   *Problem
	N         int
	UserState []int // each state's number in Problem
	// Outcomes are sorted by From. On policy their Ratio is 1.
	Outcomes []Outcome
	// Features is N×d and UserFeatures Problem.States×d. Both are nil for a Recursion.
	Features, UserFeatures *mat.Dense
	Stationary             []float64 // μ of the behaviour, which is 0 on transient states

	trueValues func() []float64
}

// TrueValues returns the target's value function V on the user's states. It is NaN on a
// terminal state, and on one from which undiscounted rewards may go on for ever.
func (p *RewardProcess) TrueValues() []float64 { return p.trueValues() }

// Transitions returns the chain's moves, one for each outcome.
func (p *RewardProcess) Transitions() []Transition {
	transitions := make([]Transition, len(p.Outcomes))
	for e, o := range p.Outcomes {
		transitions[e] = Transition{From: o.From, To: o.To, Probability: o.Probability, Ends: o.Discount == 0}
	}
	return transitions
}
