// Package continuous holds the moment equations of the models. For dx = Fx dt + √α B(x) dW with BBᵀ = Γ,
// where F stands for the model's own drift, Itô's formula gives
//
//	d/dt E f = E[(Fx)·∇f + ½αΓ(x):∇²f].
//
// Γ is quadratic in x, so this closes on the polynomials f of each degree.
//
// Begin with generator.go, which is that equation. noise.go and chainnoise.go find EΓ from the moments.
// [Equations.ODE] makes it one to be solved, and firstorder.go has the ODEs of the terms of order α.
package continuous

import (
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/diffusion"
	"github.com/tdsde/tdsde/model/exact/internal/linear"
	"github.com/tdsde/tdsde/model/exact/internal/poly"
	"github.com/tdsde/tdsde/model/exact/internal/quota"
	"github.com/tdsde/tdsde/model/exact/internal/rankone"
)

// Equations are those of the models of one update. They keep what they have built, and are for one goroutine.
type Equations struct {
	*rankone.Update
	noises map[*model.Noise]MeanCovariance
}

// New returns the equations of an update's models.
func New(u *rankone.Update) *Equations { return &Equations{u, map[*model.Noise]MeanCovariance{}} }

// ODE returns that of a model's moments, for a first stepsize.
//
// Its state is split: two halves that add up to the moments. The first has the monomials of the mean path, and
// the second the excess that noise brings. The excess of degree 2 is the covariance, found with no subtraction.
func (q *Equations) ODE(process model.Process, m *poly.Monomials, alpha float64) *linear.ODE {
	d := q.System.Diffusion(process, alpha)
	g, whole := q.NewGenerator(m, d), make([]float64, m.Len())
	ode := q.splitODE(g, process, alpha, d.Initial)
	ode.Apply = func(dst, x []float64) {
		path, excess := Halves(x)
		g.applySplit(dst, x, floats.AddTo(whole, path, excess))
	}
	return ode
}

// Halves returns those of a split state.
func Halves(x []float64) (path, excess []float64) { return x[:len(x)/2], x[len(x)/2:] }

// splitODE fills in all but Apply, for a generator with the drift of a process.
func (q *Equations) splitODE(g *Generator, process model.Process, alpha float64, initial []float64) *linear.ODE {
	s, m := q.System, g.monomials
	ode := &linear.ODE{
		Size:  q.size(process, m.Degree, alpha),
		Start: slices.Concat(m.At(initial), make([]float64, m.Len())),
	}
	for half := range 2 {
		for degree := range m.Degree + 1 {
			ode.Blocks = append(ode.Blocks, half*m.Len()+m.UpTo(degree))
		}
	}
	ode.ClearSums = func(x []float64) {
		path, excess := Halves(x)
		m.ClearFrom(path, s.Moving())
		m.ClearFrom(excess, s.Moving())
	}
	// An average's sum keeps the first stepsize, and a correction falls with the current one.
	driftChanges := s.Iterate != model.Last || process.CorrectsDrift()
	drift := sync.OnceValue(func() *model.Generator { return s.Generator(process, alpha) })
	ode.Adapt = func(span model.Span) {
		g.alpha = span.Squares / span.Time
		if driftChanges {
			g.setDrift(drift().Exponent(span), span.Time)
		}
	}
	return ode
}

func (q *Equations) size(process model.Process, degree int, alpha float64) linear.Size {
	rate := float64(degree) * q.Speed()
	if process.CorrectsDrift() { // a guess, by the size of αF²/2
		rate *= 1 + alpha*q.Speed()/2
	}
	_, noise := q.NoiseCost(process, degree)
	return linear.Size{Length: 2 * q.Moments(degree), Rate: rate, ApplyCost: 2*q.DriftCost(process, degree) + noise}
}

// Cost is that of a model's moments over a horizon.
func (q *Equations) Cost(process model.Process, degree int, h linear.Horizon) float64 {
	build, _ := q.NoiseCost(process, degree)
	perModel := float64(degree*degree)*q.Moments(degree) + q.TableSize(degree)
	return quota.IfFits(float64(len(diffusion.Models()))*perModel, build) + q.size(process, degree, h.Alpha).Cost(h)
}
