package markov

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model/cost/fixed"
	"github.com/tdsde/tdsde/model/internal/linalg"
	"github.com/tdsde/tdsde/model/internal/numeric"
)

// The limits on following a chain until it has mixed. Costs are those of package cost.
const (
	mostSteps = 1 << 61
	// steppingCost is the most that is spent on single steps where there is no other way.
	steppingCost = 1e9
	// Beyond preciseCost τ_corr is found to about four digits, not twelve.
	preciseCost = 1e8
	// While the number of steps doubles, strides are taken for costPerDoubling, but between these numbers of them.
	costPerDoubling = 1e8
	fewestStrides   = 8
	mostStrides     = 2048
)

// A profile follows the law of the state after m steps, from each of several starts.
// It takes single steps at first, and then strides: products with a power of P that grows with m.
type profile struct {
	step       *linalg.Compressed // Pᵀ
	stationary []float64          // μ
	steps      int                // m
	excess     *mat.Dense         // Pᵐ(s, ·) − μ, with a column for each start s

	stride   int
	power    *mat.Dense // Pᵀ to the power stride; nil while single steps are taken
	previous *mat.Dense // the excess a stride ago, once there is a power

	stepCost, strideCost float64 // of one
	spent                float64
}

// newProfile is given an irreducible chain, and how many of its states to start from. They are evenly spaced.
func newProfile(transitions []Transition, stationary []float64, starts int) *profile {
	states := len(stationary)
	arrivals := make([]linalg.Sparse, states)
	for _, t := range transitions {
		arrivals[t.To] = append(arrivals[t.To], linalg.Entry{Index: t.From, Value: t.Probability})
	}
	excess := mat.NewDense(states, starts, nil)
	for state, weight := range stationary {
		floats.AddConst(-weight, excess.RawRowView(state))
	}
	for j := range starts {
		start := j * (states - 1) / max(1, starts-1)
		excess.RawRowView(start)[j]++
	}
	n, columns := float64(states), float64(starts)
	return &profile{
		step:       linalg.Compress(arrivals),
		stationary: stationary,
		excess:     excess,
		stride:     1,
		stepCost:   linalg.StepCost(n, float64(len(transitions)), columns) + fixed.Gather*n*columns,
		strideCost: linalg.ProductCost(n, n, n),
	}
}

// largestDistance returns ϱ_S, the largest total variation among the columns of an excess.
func largestDistance(excess *mat.Dense) float64 { return mat.Norm(excess, 1) / 2 }

// sampled reports whether only some states are starts. The chain is then too large for powers of P.
func (p *profile) sampled() bool {
	states, starts := p.excess.Dims()
	return starts < states
}

func (p *profile) affordsMore() bool {
	if p.sampled() && p.spent > steppingCost {
		return false
	}
	return p.steps <= mostSteps
}

// tolerance returns the relative change under which Σϱ counts as found.
func (p *profile) tolerance() float64 {
	if p.spent > preciseCost {
		return 1e-5
	}
	return 1e-13
}

// advance moves on by a step, or by a stride if that is much cheaper than its steps.
func (p *profile) advance() {
	stridesPerDoubling := int(min(max(costPerDoubling/p.strideCost, fewestStrides), mostStrides))
	longest := p.steps / stridesPerDoubling
	stridePays := longest >= 2 && float64(longest)*p.stepCost >= 2*p.strideCost
	if stridePays && !p.sampled() {
		p.lengthenStride(longest)
		p.excess, p.previous = p.previous, p.excess
		linalg.SetProduct(p.excess, p.power, p.previous)
		p.spent += p.strideCost
	} else {
		p.step.Iterate(p.excess, nil, 1)
		p.spent += p.stepCost
	}
	p.steps += p.stride
}

// lengthenStride squares the power for as long as the stride is at most longest. Nothing is subtracted, so a tiny
// chance of leaving keeps its digits, provided that the laws are kept from drifting off a sum of 1.
func (p *profile) lengthenStride(longest int) {
	n := len(p.stationary)
	if p.power == nil {
		p.previous = mat.NewDense(n, n, nil)
		p.power = linalg.Identity(n)
		p.step.Iterate(p.power, nil, 1)
	}
	for ; 2*p.stride <= longest; p.stride *= 2 {
		p.power = linalg.Product(p.power, p.power)
		sums := linalg.Apply(p.power.T(), numeric.Ones(n))
		for state := range n {
			floats.Div(p.power.RawRowView(state), sums)
		}
	}
}

// firstMixedStep returns the step of the last stride at which the chain came to be mixed. Where it is too
// costly to take those steps again, the distance is taken to have fallen to its present value at the given rate.
func (p *profile) firstMixedStep(distance, rate float64) int {
	if p.stride == 1 {
		return p.steps
	}
	if float64(p.stride)*p.stepCost > steppingCost {
		if distance == 0 {
			return p.steps
		}
		stepsAgo := math.Log(0.25/distance) / rate
		return p.steps - int(min(max(stepsAgo, 0), float64(p.stride-1)))
	}
	step := p.steps - p.stride
	for step < p.steps && !isMixed(largestDistance(p.previous)) {
		p.step.Iterate(p.previous, nil, 1)
		step++
	}
	return step
}
