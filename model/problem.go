// Package model holds the objects of the theory. Data flows through them in this order:
//
//   - A [Problem] is a Markov reward process with features, as the user gave it. An outcome
//     is one thing that can happen in a state: a next state, a reward and a discount.
//   - An [Algorithm] turns it into an [Update], one step x ← (I + αHₑ)x of a linear recursion.
//     A transition e is a move of the chain that drives it.
//   - A [System] is the update, solved: the mean dynamics F = E[H], the noise Gₑ = Hₑ − F, the
//     solution W of its Poisson equation, and its long-run covariance Γ with the factor B.
//   - A [Diffusion] is a model of the recursion at one stepsize, and a [Process] says which.
//
// Everything is expressed in the error e from the fixed point, or in (1, e) where a map
// is affine, so that large rewards do not cancel away the noise.
package model

import (
	"math"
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
}

// A Recursion is a user's own update θ ← θ + α(b(s) − A(s)θ).
type Recursion struct {
	A []*mat.Dense // d×d, for each state
	B *mat.Dense   // row s is b(s)
}

// RewardNoise is the law of the reward around its mean, scaled to variance 1.
type RewardNoise int

// The laws of reward noise.
const (
	Uniform  RewardNoise = iota // on [−√3, √3]
	TwoPoint                    // ±1
	Normal
)

// String returns the law's name in an experiment file.
func (k RewardNoise) String() string {
	return [...]string{"uniform", "two-point", "normal"}[k]
}

// Moment returns E zᵖ.
func (k RewardNoise) Moment(p int) float64 {
	if p%2 == 1 {
		return 0
	}
	moment := 1.0
	for i := 2; i <= p; i += 2 {
		switch k {
		case Uniform:
			moment *= 3 * float64(i-1) / float64(i+1)
		case Normal:
			moment *= float64(i - 1)
		case TwoPoint:
		}
	}
	return moment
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
				restarted.To, restarted.Probability, restarted.Discount = to, o.Probability*p, 0
				continuing = append(continuing, restarted)
			}
		}
	}
	return continuing
}

func finite(values ...float64) bool {
	for _, v := range values {
		if math.IsNaN(v) || math.IsInf(v, 0) {
			return false
		}
	}
	return true
}
