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

// A slowSearch looks for the subspace that the moments lie in once the chain has mixed. Let Σ sum over the states,
// let Z solve the Poisson equation of L₀, and let V₀ = Law ⊗ I. With ΣV = I, the equation LV = V(I + R) becomes
//
//	R = ΣDV,  V = V₀ + Z(DV − VR).
type slowSearch struct {
	subspace
	ctx      context.Context
	operator *discrete.Operator
	sizes    []float64 // the typical size of each monomial
}

// findSlowSubspace tries plain iteration and then Newton's method, each where it may work.
func (p Plan) findSlowSubspace(ctx context.Context) (slow subspace, found bool) {
	const plainPatience, newtonPatience = 6, 2
	q := p.equations
	if !q.System.TraceHasMoment(float64(p.cut.TraceDegree)) {
		return slow, false
	}
	s := &slowSearch{ctx: ctx, sizes: poly.New(p.doubled.Dim, p.cut.Degree).AtSize(q.TypicalSize())}
	s.transition = q.Transition(p.cut.TraceDegree)
	s.operator = p.doubled.NewOperator(p.cut, len(s.sizes), p.alpha)
	if !p.needsNewton {
		// This converges while even the largest update is slow beside the mixing. The system is triangular
		// by degree, and its small entries lag behind the large ones, so each degree gets an extra iteration.
		found = s.iterate(convergence{patience: plainPatience, extra: p.cut.Degree + 1}, s.plainStep)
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
	identity := numbers(linalg.Identity(len(s.sizes)))
	s.v = s.likeV()
	s.transition.AddAlongLaw(numbers(s.v), 1, identity)
	dv := s.likeV()
	source, previous := s.likeV(), s.likeV() // DV − VR, now and one iteration ago
	progress.best = math.Inf(1)
	for s.ctx.Err() == nil {
		s.operator.Change(numbers(dv), numbers(s.v))
		s.r = s.sum(dv)
		if s.transition.Sites() == 1 {
			return true
		}
		source.Copy(dv)
		linalg.AddProduct(source, -1, s.v, s.r)
		previous.Sub(previous, source)
		if done, converged := progress.after(s.norm(previous), s.norm(dv)); done {
			return converged
		}
		next := dv // which is no longer needed
		s.transition.SolvePoisson(numbers(next), numbers(source))
		s.transition.AddAlongLaw(numbers(next), 1, identity)
		step(next)
		source, previous = previous, source
	}
	return false
}

func (s *slowSearch) plainStep(next *mat.Dense) { s.v.Copy(next) }

// newtonStep adds to V the X that solves the linearised equation, as far as GMRES finds it. It overwrites next.
//
//	X − Z(DX − VΣDX − XR) = next − V.
func (s *slowSearch) newtonStep(next *mat.Dense) {
	const tolerance, mostProducts = 1e-5, 320
	x, source := s.likeV(), s.likeV()
	products := 0.0
	solver := linalg.GMRES{
		Tolerance: tolerance,
		Apply: func(dst, scaledX []float64) {
			s.rescale(numbers(x), scaledX, true)
			s.operator.Change(numbers(source), numbers(x))
			linalg.AddProduct(source, -1, s.v, s.sum(source))
			linalg.AddProduct(source, -1, x, s.r)
			s.transition.SolvePoisson(dst, numbers(source))
			s.rescale(dst, dst, false)
			floats.SubTo(dst, scaledX, dst)
		},
		Spend: func(more, _ float64) bool {
			products += more
			return products <= mostProducts && s.ctx.Err() == nil
		},
	}
	next.Sub(next, s.v)
	miss := numbers(next)
	s.rescale(miss, miss, false)
	step, _ := solver.Solve(miss)
	if step == nil { // which ends the search
		step = numeric.NaNs(len(miss))
	}
	s.rescale(step, step, true)
	floats.Add(numbers(s.v), step)
}

func numbers(m *mat.Dense) []float64 { return m.RawMatrix().Data }

// likeV returns a matrix of zeros whose rows go by site and monomial, and whose columns by monomial.
func (s *slowSearch) likeV() *mat.Dense {
	return mat.NewDense(s.transition.Sites()*len(s.sizes), len(s.sizes), nil)
}

// sum returns Σ of a matrix like V.
func (s *slowSearch) sum(m *mat.Dense) *mat.Dense {
	sum := mat.NewDense(len(s.sizes), len(s.sizes), nil)
	s.transition.AddSum(numbers(sum), 1, numbers(m))
	return sum
}

// rescale measures each monomial of a matrix like V in units of its size, or undoes that.
func (s *slowSearch) rescale(dst, entries []float64, undo bool) {
	n := len(s.sizes)
	for row := range len(entries) / n {
		for column, size := range s.sizes {
			factor := size / s.sizes[row%n]
			if undo {
				factor = 1 / factor
			}
			dst[row*n+column] = factor * entries[row*n+column]
		}
	}
}

func (s *slowSearch) norm(m *mat.Dense) float64 {
	scaled := make([]float64, len(numbers(m)))
	s.rescale(scaled, numbers(m), false)
	return floats.Norm(scaled, 1)
}

// A convergence decides when an iteration has reached rounding.
type convergence struct {
	patience int // the iterations without progress after which it has stalled
	extra    int // the iterations to take after it has converged

	iterations, sinceBest int
	best                  float64 // the least relative change so far
}

// after takes the size of an iteration's change, and of what it is the change in.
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
