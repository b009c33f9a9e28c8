package model

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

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
	m.Scale += 2 * s.trace.lifetime()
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
	transitions     []Transition
	law             []float64
	excess, scratch *mat.Dense
	power           *mat.Dense // the law after stride steps from every state
	steps, stride   int
	work            float64
}

func newSpreading(transitions []Transition, law []float64, starts int) *spreading {
	n := len(law)
	sp := &spreading{transitions: transitions, law: law, stride: 1, scratch: mat.NewDense(n, starts, nil)}
	sp.excess = sp.pointMasses(starts)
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

func (sp *spreading) singleStep(dst, excess *mat.Dense) {
	dst.Zero()
	for _, t := range sp.transitions {
		floats.AddScaled(dst.RawRowView(t.To), t.Probability, excess.RawRowView(t.From))
	}
}

// advance moves on by one stride. It reports false when that is too costly.
func (sp *spreading) advance() bool {
	n, starts := sp.excess.Dims()
	cube := float64(n) * float64(n) * float64(n)
	perDoubling := int(min(max(workPerDoubling/cube/16, 4), 2048))
	stepWork := float64(len(sp.transitions)) * float64(starts)
	singleSteps := max(2*perDoubling, int(singleStepWork/stepWork))
	switch {
	case sp.steps < singleSteps && (starts < n || sp.steps < 4096):
		sp.singleStep(sp.scratch, sp.excess)
		sp.work += stepWork
	case starts < n || sp.steps > longestMixingRun:
		return false
	default:
		if sp.power == nil {
			sp.power = mat.NewDense(n, n, nil)
			sp.singleStep(sp.power, linalg.Identity(n))
		}
		for ; 2*sp.stride*perDoubling <= sp.steps; sp.stride *= 2 {
			sp.doublePower()
		}
		sp.scratch.Mul(sp.power, sp.excess)
		sp.work += cube
	}
	sp.excess, sp.scratch = sp.scratch, sp.excess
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

// distance returns ϱ_S at the current step.
func (sp *spreading) distance() float64 { return mat.Norm(sp.excess, 1) / 2 }

// sumProfile returns τ_corr and t_mix. Within a stride, and past the last one,
// the profile is taken to fall geometrically.
func (sp *spreading) sumProfile() (tau float64, tMix int) {
	const settledStrides, negligible = 8, 1e-12
	last := sp.distance()
	sum, tail, settled := last, 0.0, 0
	if last <= 0.25 {
		tMix = 1
	}
	for last > negligible && settled < settledStrides && sp.advance() {
		next, stride := sp.distance(), float64(sp.stride)
		before := sum + tail
		// ϱ falls by the factor e^−rate a step; a plateau gets the least rate that can show.
		rate := max(math.Log1p((last-next)/next)/stride, epsilon/stride)
		tail = 0
		if next > 0 {
			sum += last * -math.Expm1(-rate*stride) / math.Expm1(rate)
			tail = next / math.Expm1(rate)
		}
		if tMix == 0 && next <= 0.25+1e-12 {
			tMix = 1 + sp.steps
			if next > 0 {
				tMix -= int(min(max(math.Log(0.25/next)/rate, 0), stride-1))
			}
		}
		tolerance := 1e-13
		if sp.work > preciseWork {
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
