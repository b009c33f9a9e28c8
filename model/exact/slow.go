package exact

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model/internal/linalg"
)

// A slowSearch looks for the subspace that the moments lie in once the chain has mixed, which has one
// dimension for each monomial. With V₀ = law ⊗ I and Z the inverse of I − L₀, it is the solution of
//
//	R = Σₛ (DV)(s),  V = V₀ + Z(DV − VR).
type slowSearch struct {
	subspace
	*mixer
	ctx    context.Context
	effect func(dst, v *mat.Dense) // D
	sizes  []float64               // the typical size of each monomial
	degree int
}

func newSlowSearch(ctx context.Context, f *frame, m *mixer, cut truncation, alpha float64, sizes []float64) *slowSearch {
	return &slowSearch{mixer: m, ctx: ctx, effect: updateEffect(f, cut, len(sizes), alpha), sizes: sizes, degree: cut.degree}
}

func (s *slowSearch) blank() *mat.Dense {
	return mat.NewDense(s.sites()*len(s.sizes), len(s.sizes), nil)
}

// sums returns the sum of a matrix like V over the states.
func (s *slowSearch) sums(m *mat.Dense) *mat.Dense {
	total := mat.NewDense(len(s.sizes), len(s.sizes), nil)
	s.addTotal(total.RawMatrix().Data, 1, m.RawMatrix().Data)
	return total
}

// find takes the right side of the equations for the next V, which converges while even the largest
// update is slow beside the mixing. With newton it takes Newton's steps, which cost more and need that
// only of the mean update. It reports whether it converged.
func (s *slowSearch) find(newton bool) bool {
	identity := linalg.Identity(len(s.sizes)).RawMatrix().Data
	s.v = s.blank()
	s.spread(s.v.RawMatrix().Data, 1, identity)
	moved, source, previous := s.blank(), s.blank(), s.blank()
	progress := convergence{best: math.Inf(1), extra: s.degree + 1, patience: stalledTurns}
	if newton {
		progress.extra, progress.patience = 0, 2
	}
	for s.ctx.Err() == nil {
		s.effect(moved, s.v)
		s.r = s.sums(moved)
		if s.sites() == 1 {
			return true
		}
		source.Copy(moved)
		linalg.AddProduct(source, -1, s.v, s.r)
		previous.Sub(previous, source)
		if done, ok := progress.after(s.norm(previous), s.norm(moved)); done {
			return ok
		}
		next := moved
		s.relax(next.RawMatrix().Data, source.RawMatrix().Data)
		s.spread(next.RawMatrix().Data, 1, identity)
		if newton {
			s.newtonStep(next)
		} else {
			s.v.Copy(next)
		}
		source, previous = previous, source
	}
	return false
}

// newtonStep adds to V the X with X − Z(DX − XR − VΣDX) = next − V, as far as GMRES finds it. It overwrites next.
func (s *slowSearch) newtonStep(next *mat.Dense) {
	x, moved := s.blank(), s.blank()
	products := 0.0
	solver := linalg.GMRES{
		Tolerance: newtonTolerance,
		Apply: func(dst, scaled []float64) {
			s.rescale(x.RawMatrix().Data, scaled, -1)
			s.effect(moved, x)
			linalg.AddProduct(moved, -1, s.v, s.sums(moved))
			linalg.AddProduct(moved, -1, x, s.r)
			s.relax(dst, moved.RawMatrix().Data)
			s.rescale(dst, dst, 1)
			floats.SubTo(dst, scaled, dst)
		},
		Spend: func(more, _ float64) bool {
			products += more
			return products <= mostNewtonProducts && s.ctx.Err() == nil
		},
	}
	next.Sub(next, s.v)
	miss := next.RawMatrix().Data
	s.rescale(miss, miss, 1)
	step, _ := solver.Solve(miss)
	if step == nil {
		step = unknowns(len(miss))
	}
	s.rescale(step, step, -1)
	floats.Add(s.v.RawMatrix().Data, step)
}

// rescale measures each monomial of a matrix like V in units of its size or, with a power of −1, undoes that.
func (s *slowSearch) rescale(dst, entries []float64, power int) {
	n := len(s.sizes)
	for row := range len(entries) / n {
		for column, size := range s.sizes {
			factor := size / s.sizes[row%n]
			if power < 0 {
				factor = 1 / factor
			}
			dst[row*n+column] = factor * entries[row*n+column]
		}
	}
}

func (s *slowSearch) norm(m *mat.Dense) float64 {
	scaled := make([]float64, len(m.RawMatrix().Data))
	s.rescale(scaled, m.RawMatrix().Data, 1)
	return floats.Norm(scaled, 1)
}

// A convergence decides when an iteration has reached rounding. It then asks for some extra
// turns, since the small entries of a triangular system lag behind the large ones.
type convergence struct {
	turns, sinceBest, extra int
	patience                int // the turns without progress after which it has stalled
	best                    float64
}

// after takes the size of a turn's change, and of what it is the change in.
func (c *convergence) after(change, size float64) (done, ok bool) {
	c.turns++
	c.sinceBest++
	if relative := change / max(size, negligible); relative < 0.9*c.best {
		c.best, c.sinceBest = relative, 0
	}
	stalled := c.sinceBest >= c.patience || c.turns >= mostSlowTurns
	if c.best <= 4*epsilon || (stalled && c.best <= slowTolerance) {
		c.extra--
		return c.extra < 0, true
	}
	return stalled || !finite(change), false
}
