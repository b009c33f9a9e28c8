package model

import (
	"strconv"

	"gonum.org/v1/gonum/mat"
)

// An Outcome is one thing that can happen in a state. Two outcomes may share
// From and To. The end of an episode is an outcome with Discount 0 that leads
// to a restart state.
type Outcome struct {
	From, To    int
	Probability float64
	Reward      float64 // the mean
	RewardStd   float64
	Discount    float64
	// Ratio is ρ, the target policy's probability of this outcome over the behaviour's.
	// It is read only if the problem is OffPolicy.
	Ratio float64
	// Update is the place of this outcome's A and b in a Recursion. It is read only if that is ByOutcome.
	Update int `json:",omitempty"`
}

// A Recursion is a user's own update θ ← θ + α(b(s) − A(s)θ).
type Recursion struct {
	A []*mat.Dense // d×d, for each state
	B *mat.Dense   // row s is b(s)
	// ByOutcome says that A and b depend on the whole transition. They are then not listed by state, but in any
	// order, and each outcome names its own.
	ByOutcome bool
}

// A Problem is a Markov reward process with features, in the user's own
// numbering of states.
type Problem struct {
	States int
	// Labels names the states. It is nil when they go by number.
	Labels []string
	// Outcomes may come in any order. Each state's probabilities sum to 1. A
	// terminal state has no outcomes, and none leads to it: see EndEpisodes.
	Outcomes []Outcome
	// Features has one row per state. Nil means tabular: one coordinate per
	// recurrent state, in order.
	Features *mat.Dense
	Noise    RewardNoise
	// OffPolicy says that the probabilities are the behaviour's, and that each outcome has a Ratio.
	OffPolicy bool
	// Recursion, if not nil, stands in for the features, the rewards and the discounts.
	Recursion *Recursion
}

// StateName returns the name of state s for a message.
func (p *Problem) StateName(s int) string {
	if p.Labels != nil {
		return strconv.Quote(p.Labels[s])
	}
	return strconv.Itoa(s)
}

// EndEpisodes replaces each outcome that ends an episode by one outcome per
// restart state, with no discount, so that nothing is bootstrapped from the end.
func EndEpisodes(outcomes []Outcome, ends func(i int) bool, restart []float64) []Outcome {
	continuing := make([]Outcome, 0, len(outcomes))
	for i, o := range outcomes {
		if !ends(i) {
			continuing = append(continuing, o)
			continue
		}
		for to, p := range restart {
			if p > 0 {
				restarted := o
				restarted.To = to
				restarted.Probability *= p
				restarted.Discount = 0
				continuing = append(continuing, restarted)
			}
		}
	}
	return continuing
}
