package model

import (
	"errors"
	"slices"
	"sync"

	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model/internal/linalg"
	"github.com/tdsde/tdsde/model/internal/markov"
)

// ErrNoEnd reports undiscounted rewards that go on for ever.
var ErrNoEnd = errors.New("with discount 1 and no episode that ends, values are not defined; " +
	"lower the discount, or set terminal and restart")

// A RewardProcess is a problem on the states that can be visited, numbered 0 … N−1.
// It is what an algorithm learns from, and what the values in a test refer to.
type RewardProcess struct {
	*Chain    // the behaviour's. Its Transitions are one for each outcome
	Problem   *Problem
	UserState []int // each state's number in Problem
	// Outcomes are sorted by From. On policy their Ratio is 1.
	Outcomes []Outcome
	// Features is N×d and UserFeatures Problem.States×d. Both are nil for a Recursion.
	Features, UserFeatures *mat.Dense

	trueValues func() []float64
}

// newRewardProcess keeps the states that can be reached when the first has the law start.
func newRewardProcess(problem *Problem, start []float64) (*RewardProcess, error) {
	userRecurrent, visited, err := problem.classify(start)
	if err != nil {
		return nil, err
	}
	p := &RewardProcess{Problem: problem, UserState: visited, trueValues: sync.OnceValue(problem.findTrueValues)}
	place := markov.Places(visited, problem.States)
	p.keepOutcomes(place)
	recurrent := markov.Select(place, userRecurrent)
	if problem.Recursion == nil {
		if !p.discountsAny(recurrent) {
			return nil, ErrNoEnd
		}
		p.UserFeatures = problem.featuresOrTabular(userRecurrent)
		p.Features = linalg.SelectRows(p.UserFeatures, visited)
	}
	p.Chain, err = markov.New(len(visited), transitionsOf(p.Outcomes), recurrent)
	return p, err
}

// discountsAny reports whether an outcome of one of these states has a discount under 1.
func (p *RewardProcess) discountsAny(states []int) bool {
	place := markov.Places(states, len(p.UserState))
	return slices.ContainsFunc(p.Outcomes, func(o Outcome) bool { return place[o.From] >= 0 && o.Discount < 1 })
}

// keepOutcomes renumbers the outcomes of the states that have a place, and makes each state's sum to 1.
func (p *RewardProcess) keepOutcomes(place []int) {
	p.Outcomes = make([]Outcome, 0, len(p.Problem.Outcomes))
	totals := make([]float64, len(place))
	for _, o := range p.Problem.Outcomes {
		if o.Probability > 0 && place[o.From] >= 0 {
			o.From, o.To = place[o.From], place[o.To]
			o.Ratio = p.Problem.ratio(o)
			p.Outcomes = append(p.Outcomes, o)
			totals[o.From] += o.Probability
		}
	}
	slices.SortStableFunc(p.Outcomes, func(a, b Outcome) int { return a.From - b.From })
	for e, o := range p.Outcomes {
		p.Outcomes[e].Probability /= totals[o.From]
	}
}

func (p *Problem) ratio(o Outcome) float64 {
	if p.OffPolicy {
		return o.Ratio
	}
	return 1
}

func (p *Problem) featuresOrTabular(recurrent []int) *mat.Dense {
	if p.Features != nil {
		return p.Features
	}
	tabular := mat.NewDense(p.States, len(recurrent), nil)
	for i, state := range recurrent {
		tabular.Set(state, i, 1)
	}
	return tabular
}

func transitionsOf(outcomes []Outcome) []Transition {
	transitions := make([]Transition, len(outcomes))
	for e, o := range outcomes {
		transitions[e] = Transition{From: o.From, To: o.To, Probability: o.Probability, Outcome: e}
		transitions[e].Ends = o.Discount == 0
	}
	return transitions
}

// TrueValues returns the target's value function V on the user's states. It is NaN on a
// terminal state, on one from which undiscounted rewards may go on for ever, and for a Recursion.
func (p *RewardProcess) TrueValues() []float64 { return p.trueValues() }
