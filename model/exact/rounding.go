package exact

import (
	"math"
	"sync"
)

// rounding estimates the rounding error in a gap between two means.
//
// The sums over time are centred and compensated, so what counts is that μ, A and
// the TD errors are known only to a few units in the last place. That biases the
// drift by ε times the size of an update, which acts on the mean for as long as
// the mean remembers: the horizon, or 1/λ if that is shorter.
type rounding struct {
	*frame
	alpha, memory float64
	steps         int
	// By coordinate, the largest |ē| and standard deviation at a recorded step.
	means, spreads []float64
	errors         func() []float64 // meanErrors, once all is observed
}

// lastPlaces is how many units in the last place the inputs are allowed to be off.
const lastPlaces = 32

func newRounding(f *frame, r Request) *rounding {
	estimate := &rounding{
		frame: f, alpha: r.Alpha, steps: r.last(),
		memory: min(float64(r.last())*r.Alpha, r.Alpha+1/f.system.DecayRate),
		means:  make([]float64, f.dim), spreads: make([]float64, f.dim),
	}
	estimate.errors = sync.OnceValue(estimate.meanErrors)
	return estimate
}

func (r *rounding) observe(td *snapshot) {
	for i, mean := range td.centre {
		r.means[i] = max(r.means[i], math.Abs(mean))
		if td.degree >= 2 {
			r.spreads[i] = max(r.spreads[i], math.Sqrt(math.Abs(td.central[td.up[i][1+i]])))
		}
	}
}

// meanErrors returns the error in each coordinate of the mean.
func (r *rounding) meanErrors() []float64 {
	errors := append([]float64(nil), r.means...)
	for s, g := range r.allGroups {
		for k, w := range g.writes {
			delta := 0.0
			for _, b := range g.branches {
				size := math.Abs(b.reads[k].constant)
				for _, e := range b.reads[k].slope {
					size += math.Abs(e.Value) * r.means[e.Index]
				}
				delta += b.probability * size
			}
			for _, e := range w.vector {
				errors[e.Index] += r.memory * r.states[s].weight * delta * math.Abs(e.Value)
			}
		}
	}
	shared := largest(errors) // a series is precise only beside its largest coordinate
	for i := range errors {
		errors[i] = epsilon * (lastPlaces*errors[i] + shared)
	}
	return errors
}

// of returns the error in the gap of a test whose largest mean is size. The
// errors of the coordinates go through each monomial as through a product. A
// variance feels them only as noise, which averages out over the steps.
func (r *rounding) of(m *monomials, t readout, size float64) float64 {
	errors, widest := r.errors(), largest(r.spreads)
	total := lastPlaces * epsilon * math.Sqrt(float64(r.steps)) * size
	if t.degree == 1 {
		total = 0 // the compensated mean does not wander
	}
	for _, term := range t.weights {
		value, slack := 1.0, 0.0
		for a := term.Index; a > 0; a = int(m.parent[a]) {
			i := m.last[a]
			factor, err := r.means[i]+r.spreads[i], errors[i]
			if t.variance {
				factor, err = r.spreads[i], err*min(1, math.Sqrt(r.alpha*r.system.NormA))
			}
			value, slack = value*factor, slack*(factor+err)+value*err
		}
		if t.variance {
			slack += epsilon * widest * widest
		}
		total += math.Abs(term.Value) * slack
	}
	return total
}
