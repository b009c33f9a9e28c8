package propagate

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model/exact/internal/discrete"
	"github.com/tdsde/tdsde/model/exact/internal/poly"
	"github.com/tdsde/tdsde/model/internal/linalg"
	"github.com/tdsde/tdsde/model/internal/numeric"
)

// A slowSearch looks for the basis V of the subspace that the moments lie in once the chain has mixed. Let Σ sum over
// the states, let Z solve the Poisson equation of L₀, and let V₀ = Law ⊗ I be the basis at α = 0, where Law is the
// stationary law of the sites. Since ΣL₀ = Σ, the equation LV = V(I + R) with ΣV = I becomes
//
//	R = ΣDV,  V = V₀ + Z(DV − VR).
//
// Plain iteration evaluates the right sides over and over, and Newton's method solves their linearisation.
type slowSearch struct {
	subspace
	ctx      context.Context
	operator *discrete.Operator // applies D to all the columns of V
	sizes    []float64          // the typical size of each monomial
}

// findSlowSubspace tries plain iteration and then Newton's method, each where it may work.
func (p Plan) findSlowSubspace(ctx context.Context) (slow subspace, found bool) {
	const plainPatience, newtonPatience = 6, 2
	q := p.equations
	if !q.System.TraceHasMoment(float64(p.trunc.TraceDegree)) { // Law does not exist
		return slow, false
	}
	s := &slowSearch{ctx: ctx, sizes: poly.New(p.doubled.Dim, p.trunc.Degree).AtSize(q.TypicalSize())}
	s.transition = q.Transition(p.trunc.TraceDegree)
	s.operator = p.doubled.NewOperator(p.trunc, len(s.sizes), p.alpha)
	if !p.needsNewton {
		// This converges while even the largest update is slow beside the mixing. The system is triangular
		// by degree, and its small entries lag behind the large ones, so each degree gets an extra iteration.
		found = s.iterate(convergence{patience: plainPatience, extra: p.trunc.Degree + 1}, s.plainStep)
	}
	if !found && p.slowIsLikely {
		// This costs more, and needs only the mean update to be slow.
		found = s.iterate(convergence{patience: newtonPatience}, s.newtonStep)
	}
	return s.subspace, found
}

// iterate starts from V₀, and hands each value of the right side of V's equation to step, which improves V.
// It reports whether V converged.
func (s *slowSearch) iterate(progress convergence, step func(next *mat.Dense)) bool {
	identity := entries(linalg.Identity(len(s.sizes)))
	s.v = s.likeV()
	s.transition.AddAlongLaw(entries(s.v), 1, identity)
	dv := s.likeV()
	source, previous := s.likeV(), s.likeV() // DV − VR, now and one iteration ago
	progress.best = math.Inf(1)
	for s.ctx.Err() == nil {
		s.operator.Change(entries(dv), entries(s.v))
		s.r = s.sum(dv)
		if s.transition.Sites() == 1 {
			return true
		}
		// V follows from the source, so it has converged when that no longer changes.
		source.Copy(dv)
		linalg.AddProduct(source, -1, s.v, s.r)
		previous.Sub(previous, source)
		if done, converged := progress.after(s.norm(previous), s.norm(dv)); done {
			return converged
		}
		next := dv // which is no longer needed
		s.transition.SolvePoisson(entries(next), entries(source))
		s.transition.AddAlongLaw(entries(next), 1, identity)
		step(next)
		source, previous = previous, source
	}
	return false
}

func (s *slowSearch) plainStep(next *mat.Dense) { s.v.Copy(next) }

// newtonStep is given next = V₀ + Z(DV − VR), which it overwrites. It adds to V the X that solves the linearised
// equation
//
//	X − Z(DX − VΣDX − XR) = next − V,
//
// as far as GMRES finds it. GMRES works on rescaled matrices, so that every monomial counts alike.
func (s *slowSearch) newtonStep(next *mat.Dense) {
	const tolerance, mostProducts = 1e-5, 320
	x, source := s.likeV(), s.likeV()
	products := 0.0
	solver := linalg.GMRES{
		Tolerance: tolerance,
		Apply: func(dst, scaledX []float64) {
			s.rescale(entries(x), scaledX, true)
			s.operator.Change(entries(source), entries(x))
			linalg.AddProduct(source, -1, s.v, s.sum(source))
			linalg.AddProduct(source, -1, x, s.r)
			s.transition.SolvePoisson(dst, entries(source))
			s.rescale(dst, dst, false)
			floats.SubTo(dst, scaledX, dst)
		},
		Spend: func(more, _ float64) bool {
			products += more
			return products <= mostProducts && s.ctx.Err() == nil
		},
	}
	next.Sub(next, s.v)
	residual := entries(next)
	s.rescale(residual, residual, false)
	step, _ := solver.Solve(residual)
	if step == nil { // a V of NaN ends the search
		step = numeric.NaNs(len(residual))
	}
	s.rescale(step, step, true)
	floats.Add(entries(s.v), step)
}

func entries(m *mat.Dense) []float64 { return m.RawMatrix().Data }

// likeV returns a matrix of zeros whose rows go by site and monomial, and whose columns by monomial.
func (s *slowSearch) likeV() *mat.Dense {
	return mat.NewDense(s.transition.Sites()*len(s.sizes), len(s.sizes), nil)
}

// sum returns Σ of a matrix like V.
func (s *slowSearch) sum(m *mat.Dense) *mat.Dense {
	sum := mat.NewDense(len(s.sizes), len(s.sizes), nil)
	s.transition.AddSum(entries(sum), 1, entries(m))
	return sum
}

// rescale changes the units of a matrix like V, so that each monomial is measured against its size, or undoes that. An
// entry is multiplied by the size of its column's monomial, and divided by that of its row's.
func (s *slowSearch) rescale(dst, src []float64, undo bool) {
	n := len(s.sizes)
	for row := range len(src) / n {
		for column, size := range s.sizes {
			factor := size / s.sizes[row%n]
			if undo {
				factor = 1 / factor
			}
			dst[row*n+column] = factor * src[row*n+column]
		}
	}
}

func (s *slowSearch) norm(m *mat.Dense) float64 {
	scaled := make([]float64, len(entries(m)))
	s.rescale(scaled, entries(m), false)
	return floats.Norm(scaled, 1)
}

// A convergence decides when an iteration has gone as far as rounding errors allow.
type convergence struct {
	patience int // the iterations without progress after which it has stalled
	extra    int // the iterations to take after it has converged

	iterations, sinceBest int
	best                  float64 // the least relative change so far
}

// after takes the norms of an iteration's change and of the quantity that changed. An iteration has made progress if it
// beats the best relative change by a tenth. One that stalls is accepted at a looser tolerance.
func (c *convergence) after(change, size float64) (done, converged bool) {
	const mostIterations, stalledTolerance = 120, 1e-13
	c.iterations++
	c.sinceBest++
	if relative := change / max(size, linalg.Negligible); relative < 0.9*c.best {
		c.best, c.sinceBest = relative, 0
	}
	stalled := c.sinceBest >= c.patience || c.iterations >= mostIterations
	tolerance := 4 * numeric.Epsilon
	if stalled {
		tolerance = stalledTolerance
	}
	if c.best <= tolerance {
		c.extra--
		return c.extra < 0, true
	}
	return stalled || !numeric.Finite(change), false
}
