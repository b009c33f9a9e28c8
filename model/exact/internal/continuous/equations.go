// Package continuous holds the moment equations of the models. Let e be the error from the fixed point, and x = (1, e).
// For dx = Fx dt + √α B(x) dW with BBᵀ = Γ, where F stands for the model's own drift, Itô's formula gives
//
//	d/dt E f = E[(Fx)·∇f + ½αΓ(x):∇²f].
//
// Γ is quadratic in x, so this closes on the polynomials f of each degree.
//
// The moments are solved for as a split state: two halves that add up to them. The first has the monomials of the mean
// path x̄, which solves x̄′ = Fx̄. The second has the excess over those, which is due to the noise. The excess of
// degree 2 is the covariance, which is so found with no subtraction.
//
// Begin with generator.go, which is Itô's formula. noise.go and chainnoise.go find EΓ from the moments. [Equations.ODE]
// makes of them a linear ODE, and firstorder.go has the ODEs of the terms of order α.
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

// Equations are the moment equations of the models of one update. They keep what they have built, and are for one
// goroutine.
type Equations struct {
	*rankone.Update
	noises map[*model.Noise]MeanCovariance
}

// New returns the equations of an update's models.
func New(u *rankone.Update) *Equations { return &Equations{u, map[*model.Noise]MeanCovariance{}} }

// ODE returns the ODE of a model's split state, for a first stepsize.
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

// Halves returns the two halves of a split state.
func Halves(x []float64) (path, excess []float64) { return x[:len(x)/2], x[len(x)/2:] }

// splitODE returns an ODE on a split state, without its Apply. g must have the drift of the process.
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
	// Under a schedule the noise is scaled by αₖ. The drift changes too if it feeds an average's sum, which keeps the
	// first stepsize, or if it has a correction of order αₖ.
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
	rate := float64(degree) * q.DriftNorm()
	if process.CorrectsDrift() { // a guess at the correction, by the size of its term αF²/2
		rate *= 1 + alpha*q.DriftNorm()/2
	}
	_, noise := q.NoiseCost(process, degree)
	return linear.Size{Length: 2 * q.Moments(degree), Rate: rate, ApplyCost: 2*q.DriftCost(process, degree) + noise}
}

// Cost is the cost of a model's moments over a horizon. Its memory is counted as if all models were solved side by
// side.
func (q *Equations) Cost(process model.Process, degree int, h linear.Horizon) float64 {
	build, _ := q.NoiseCost(process, degree)
	perModel := float64(degree*degree)*q.Moments(degree) + q.TableSize(degree)
	return quota.IfFits(float64(len(diffusion.Models()))*perModel, build) + q.size(process, degree, h.Alpha).Cost(h)
}
