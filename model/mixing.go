package model

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model/cost"
	"github.com/tdsde/tdsde/model/internal/linalg"
)

// Mixing says how fast the chain of observations Z = (S, S′, R) forgets its
// start, by its total-variation profile ϱ on the recurrent states. Z lags the
// states by a step: ϱ(m) = ϱ_S(m − 1).
type Mixing struct {
	TauCorr float64 // 1 + 4Σ ϱ(m); +Inf for a periodic chain
	TMix    int     // the least m with ϱ(m) ≤ 1/4; 0 for a periodic chain
	Period  int
	// Known is false when the chain is too large to follow from every state, or TooSlow.
	Known bool
	// TooSlow says that the chain has not mixed after 2⁶¹ steps.
	TooSlow bool
	// Scale is always finite: τ_corr, that of (I + P)/2 for a periodic chain, or
	// an estimate from some of the states.
	Scale float64
}

// Mixing returns the mixing of the chain that drives the update. Its Scale also counts a trace's memory.
func (s *System) Mixing() Mixing {
	m := s.mixing()
	m.Scale += 2 * s.TraceLifetime()
	return m
}

// AsymptoticStepsize returns 1/(32·τ_corr·‖A‖₂), under which the chain mixes many times while the mean moves.
func (s *System) AsymptoticStepsize() float64 {
	return 1 / (mixingsPerRelaxation * s.Mixing().Scale * s.NormA)
}

func (c *Chain) findMixing() Mixing {
	n := len(c.recurrent)
	transitions := c.recurrentTransitions()
	law := make([]float64, n)
	for i, state := range c.recurrent {
		law[i] = c.Stationary[state]
	}
	m := Mixing{Period: period(n, transitions), Known: n <= maxMixingStates}
	if m.Period > 1 {
		for e := range transitions {
			transitions[e].Probability /= 2
		}
		for state := range n {
			transitions = append(transitions, Transition{From: state, To: state, Probability: 0.5})
		}
	}
	starts := n
	if !m.Known {
		starts = sampledStarts
	}
	m.Scale, m.TMix = newSpreading(transitions, law, starts).sumProfile()
	m.TauCorr = m.Scale
	if m.Known && m.TMix == 0 {
		m.Known, m.TooSlow = false, true
	}
	if m.Period > 1 {
		m.TauCorr, m.TMix, m.Known = math.Inf(1), 0, true
	}
	return m
}

// A spreading follows the laws Pᵐ(s, ·) − μ from several starts s, one per column.
// It takes single steps at first, then strides that grow with m.
type spreading struct {
	step           *linalg.Compressed // Pᵀ
	law            []float64
	excess, before *mat.Dense // now, and a stride ago if that is more than a step
	power          *mat.Dense // the law after stride steps from every state
	steps, stride  int
	// The costs of a single step, of a stride, and of all so far.
	stepCost, strideCost, spent float64
}

func newSpreading(transitions []Transition, law []float64, starts int) *spreading {
	arrivals := make([]linalg.Sparse, len(law))
	for _, t := range transitions {
		arrivals[t.To] = append(arrivals[t.To], linalg.Entry{Index: t.From, Value: t.Probability})
	}
	n, columns := float64(len(law)), float64(starts)
	sp := &spreading{step: linalg.Compress(arrivals), law: law, stride: 1, strideCost: linalg.ProductCost(n, n, n)}
	sp.excess, sp.stepCost = sp.pointMasses(starts), linalg.StepCost(n, float64(len(transitions)), columns)+cost.Gather*n*columns
	return sp
}

func (sp *spreading) pointMasses(starts int) *mat.Dense {
	n := len(sp.law)
	excess := mat.NewDense(n, starts, nil)
	for state, weight := range sp.law {
		floats.AddConst(-weight, excess.RawRowView(state))
	}
	for j := range starts {
		excess.RawRowView(j * (n - 1) / max(1, starts-1))[j]++
	}
	return excess
}

// advance moves on by one stride. It reports false when that is too costly.
func (sp *spreading) advance() bool {
	n, starts := sp.excess.Dims()
	perDoubling := int(min(max(costPerDoubling/sp.strideCost, fewestStrides), mostStrides))
	stride := sp.steps / perDoubling
	switch {
	case sp.steps > longestMixingRun || starts < n && sp.spent > sampledCost:
		return false
	case starts < n || stride < 2 || float64(stride)*sp.stepCost < 2*sp.strideCost:
		sp.step.Iterate(sp.excess, nil, 1)
		sp.spent += sp.stepCost
	default:
		if sp.power == nil {
			sp.power, sp.before = linalg.Identity(n), mat.NewDense(n, n, nil)
			sp.step.Iterate(sp.power, nil, 1)
		}
		for ; 2*sp.stride <= stride; sp.stride *= 2 {
			sp.doublePower()
		}
		sp.excess, sp.before = sp.before, sp.excess
		linalg.SetProduct(sp.excess, sp.power, sp.before)
		sp.spent += sp.strideCost
	}
	sp.steps += sp.stride
	return true
}

// doublePower squares the power. Nothing is subtracted, so a tiny chance of leaving keeps its digits,
// provided that the laws are kept from drifting off a sum of 1.
func (sp *spreading) doublePower() {
	sp.power = linalg.Product(sp.power, sp.power)
	totals := linalg.Apply(sp.power.T(), slices.Repeat([]float64{1}, len(sp.law)))
	for state := range sp.law {
		floats.Div(sp.power.RawRowView(state), totals)
	}
}

// distance returns ϱ_S, the largest total variation in an excess.
func distance(excess *mat.Dense) float64 { return mat.Norm(excess, 1) / 2 }

// isMixed allows for a distance that is 1/4 but for rounding.
func isMixed(distance float64) bool { return distance <= 0.25+1e-12 }

// firstMixedStep returns the step of the last stride at which the chain came to be mixed. Where
// it is too costly to take those steps again, the distance is taken to have fallen at the given rate.
func (sp *spreading) firstMixedStep(distanceNow, rate float64) int {
	switch costly := float64(sp.stride)*sp.stepCost > sampledCost; {
	case sp.stride == 1 || costly && distanceNow == 0:
		return sp.steps
	case costly:
		return sp.steps - int(min(max(math.Log(0.25/distanceNow)/rate, 0), float64(sp.stride-1)))
	}
	step := sp.steps - sp.stride
	for ; step < sp.steps && !isMixed(distance(sp.before)); step++ {
		sp.step.Iterate(sp.before, nil, 1)
	}
	return step
}

// sumProfile returns τ_corr and t_mix. Within a stride, and past the last one,
// the profile is taken to fall geometrically.
func (sp *spreading) sumProfile() (tau float64, tMix int) {
	const settledStrides, negligible = 8, 1e-12
	last := distance(sp.excess)
	sum, tail, settled := last, 0.0, 0
	if isMixed(last) {
		tMix = 1
	}
	for last > negligible && settled < settledStrides && sp.advance() {
		next, stride := distance(sp.excess), float64(sp.stride)
		before := sum + tail
		// ϱ falls by the factor e^−rate a step; a plateau gets the least rate that can show.
		rate := max(math.Log1p((last-next)/next)/stride, epsilon/stride)
		tail = 0
		if next > 0 {
			sum += last * -math.Expm1(-rate*stride) / math.Expm1(rate)
			tail = next / math.Expm1(rate)
		}
		if tMix == 0 && isMixed(next) {
			tMix = 1 + sp.firstMixedStep(next, rate)
		}
		tolerance := 1e-13
		if sp.spent > preciseCost {
			tolerance = 1e-5
		}
		if settled++; tMix == 0 || math.Abs(sum+tail-before) > tolerance*before {
			settled = 0
		}
		last = next
	}
	if last <= negligible { // its rate of decay is rounding
		tail = min(tail, last*float64(sp.steps))
	}
	// An estimate that ended on a plateau is held to the time that diffusion would take.
	if n := float64(len(sp.law)); tMix == 0 {
		tail = min(tail, n*n+float64(sp.steps))
	}
	return 1 + 4*(sum+tail), tMix
}
