package tails

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/cost"
)

// stepsPerMove is how many steps of the recursion are taken between two resamplings.
const stepsPerMove = 2

// A recursionMover takes the recursion's own steps.
type recursionMover struct {
	system   *model.System
	stepsize func(step float64) float64
	// cumulative holds, by transition, the probability of it and of those before it from its state.
	cumulative []float64
	// towardsTrace holds, by state, the transition that leads to the largest trace. It is nil without a trace.
	towardsTrace []int
}

func newRecursionMover(s *model.System, stepsize func(float64) float64) *recursionMover {
	type key struct{}
	cumulative := model.Derived(s, key{}, func() []float64 {
		sums := make([]float64, len(s.Update.Transitions))
		for e, t := range s.Update.Transitions {
			sums[e] = t.Probability
			if e > s.First[t.From] {
				sums[e] += sums[e-1]
			}
		}
		return sums
	})
	return &recursionMover{s, stepsize, cumulative, boundsOf(s).towardsTrace}
}

// start gives the paths their first states.
func (m *recursionMover) start(e *ensemble, law []float64) {
	cumulative := floats.CumSum(make([]float64, len(law)), law)
	for i := range e.paths {
		e.paths[i].state = draw(cumulative, (float64(i)+0.5)/float64(len(e.paths)))
	}
}

// draw returns the place at which cumulative probabilities reach a uniform number.
func draw(cumulative []float64, uniform float64) int {
	place, _ := slices.BinarySearch(cumulative, uniform)
	return min(place, len(cumulative)-1)
}

func (m *recursionMover) move(e *ensemble, step, until float64) float64 {
	u := m.system.Update
	noisy := u.Noisy()
	for until = min(until, step+stepsPerMove); step < until; step++ {
		alpha := m.stepsize(step)
		for i := range e.paths {
			p, noise := &e.paths[i], 0.0
			if noisy {
				noise = e.random.NormFloat64()
			}
			transition := m.choose(p, e.random.Float64())
			u.Step(p.x, p.memory, alpha, transition, noise)
			p.state = u.Transitions[transition].To
		}
	}
	return step
}

// choose draws a path's next transition. One that is kept for its trace is pushed, up to half of the
// time, the way that enlarges the trace, however unlikely that is. Its probability pays for the push.
func (m *recursionMover) choose(p *path, uniform float64) int {
	first, end := m.system.First[p.state], m.system.First[p.state+1]
	if p.forTrace == 0 || m.towardsTrace[p.state] < 0 {
		return first + draw(m.cumulative[first:end], uniform)
	}
	push, favoured := p.forTrace/2, m.towardsTrace[p.state]
	chosen := favoured
	if uniform >= push {
		chosen = first + draw(m.cumulative[first:end], (uniform-push)/(1-push))
	}
	bias := 1 - push // the chance of drawing it, over its own
	if chosen == favoured {
		bias += push / m.system.Update.Transitions[chosen].Probability
	}
	p.logProbability -= math.Log(bias)
	return chosen
}

// recursionMoveCost is that of moving one path.
func recursionMoveCost(s *model.System) float64 {
	vectors := 1 + s.Update.Blocks
	for _, t := range s.Update.Terms {
		vectors += len(t.Read) + len(t.Write)
	}
	if s.Update.Trace != nil {
		vectors += 3
	}
	return stepsPerMove * (10*cost.Loop + float64(vectors)*(4*cost.Loop+cost.Stream*float64(s.Width)))
}
