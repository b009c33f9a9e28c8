package exact

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model/internal/linalg"
)

// A subspace is one that a step L = L₀ + D keeps the moments in: LV = V(I + R). D is the effect of the
// updates, of order α. The rows of V go by site and monomial, and the first coordinates in the subspace
// are the moments summed over the states.
type subspace struct {
	v, r *mat.Dense
}

// updateEffect returns the function that sets dst to D times a matrix with so many columns.
func updateEffect(f *frame, cut truncation, columns int, alpha float64) func(dst, v *mat.Dense) {
	j := newJump(f, cut, columns, alpha)
	moments, changes := j.newMoments(), j.newMoments()
	return func(dst, v *mat.Dense) {
		j.load(moments, v.RawMatrix().Data, 0)
		j.apply(changes, moments, false)
		j.store(dst.RawMatrix().Data, changes, 0)
	}
}

// slowSubspace returns the one that the moments lie in once the chain has mixed, which has one dimension
// for each monomial. With V₀ = law ⊗ I and Z the inverse of I − L₀, it iterates
//
//	R ← Σₛ (DV)(s),  V ← V₀ + Z(DV − VR),
//
// and reports false if that does not converge, as when the updates outpace the mixing.
// sizes has the typical size of each monomial.
func slowSubspace(ctx context.Context, f *frame, m *mixer, cut truncation, alpha float64, sizes []float64) (s subspace, ok bool) {
	n := len(sizes)
	blank := func() *mat.Dense { return mat.NewDense(m.sites()*n, n, nil) }
	s = subspace{blank(), mat.NewDense(n, n, nil)}
	identity, effect := linalg.Identity(n).RawMatrix().Data, updateEffect(f, cut, n, alpha)
	m.spread(s.v.RawMatrix().Data, 1, identity)
	moved, source, previous := blank(), blank(), blank()
	progress := convergence{best: math.Inf(1), extra: cut.degree + 1}
	for ctx.Err() == nil {
		effect(moved, s.v)
		s.r.Zero()
		m.addTotal(s.r.RawMatrix().Data, 1, moved.RawMatrix().Data)
		if m.sites() == 1 {
			return s, true
		}
		source.Mul(s.v, s.r)
		source.Sub(moved, source)
		previous.Sub(previous, source)
		if done, ok := progress.after(scaledNorm(previous, sizes), scaledNorm(moved, sizes)); done {
			return s, ok
		}
		m.relax(s.v.RawMatrix().Data, source.RawMatrix().Data)
		m.spread(s.v.RawMatrix().Data, 1, identity)
		source, previous = previous, source
	}
	return s, false
}

// scaledNorm measures a matrix from monomials to monomials by site, with each monomial in units of its size.
func scaledNorm(m *mat.Dense, sizes []float64) (norm float64) {
	rows, n := m.Dims()
	for i := range rows {
		for j, v := range m.RawRowView(i) {
			norm += math.Abs(v) * (sizes[j] / sizes[i%n])
		}
	}
	return norm
}

// A convergence decides when an iteration has reached rounding. It then asks for some extra
// turns, since the small entries of a triangular system lag behind the large ones.
type convergence struct {
	turns, sinceBest, extra int
	best                    float64
}

// after takes the size of a turn's change, and of what it is the change in.
func (c *convergence) after(change, size float64) (done, ok bool) {
	c.turns++
	c.sinceBest++
	if relative := change / max(size, negligible); relative < c.best {
		c.best, c.sinceBest = relative, 0
	}
	stalled := c.sinceBest >= stalledTurns || c.turns >= mostSlowTurns
	if c.best <= 4*epsilon || (stalled && c.best <= slowTolerance) {
		c.extra--
		return c.extra < 0, true
	}
	return stalled || !finite(change), false
}

// wholeSpace is the subspace of all moments, for chains that are periodic or mix slowly. Its coordinates are
// the sums over the states, and then each site's difference from its share of those. So R is of order α
// in the sums, as in the slow subspace, and rounding cannot leak probability.
func wholeSpace(f *frame, m *mixer, cut truncation, alpha float64) subspace {
	n := int(f.moments(cut.degree))
	rows := m.sites() * n
	s := subspace{mat.NewDense(rows, n+rows, nil), mat.NewDense(n+rows, n+rows, nil)}
	for i := range rows {
		s.v.Set(i, i%n, m.law[i/n])
		s.v.Set(i, n+i, 1)
	}
	ofSums, ofSites := s.r.RawMatrix().Data[:n*(n+rows)], s.r.RawMatrix().Data[n*(n+rows):]
	updateEffect(f, cut, n+rows, alpha)(mat.NewDense(rows, n+rows, ofSites), s.v)
	m.addTotal(ofSums, 1, ofSites)
	m.spread(ofSites, -1, ofSums)
	for site, column := range m.allMoves() {
		for _, e := range column {
			for a := range n {
				s.r.RawRowView(n + e.Index*n + a)[n+site*n+a] += e.Value
			}
		}
	}
	return s
}

// coordinates returns those of the moments, which are in a table by site.
func (s subspace) coordinates(m *mixer, moments []float64) []float64 {
	_, size := s.v.Dims()
	x, n := make([]float64, size), len(moments)/m.sites()
	m.addTotal(x[:n], 1, moments)
	if size > n {
		copy(x[n:], moments)
		m.spread(x[n:], -1, x[:n])
	}
	return x
}

// distance returns how far the moments lie outside the subspace, relative to the size of each monomial.
func (s subspace) distance(m *mixer, moments []float64) float64 {
	x, n := s.coordinates(m, moments), len(moments)/m.sites()
	misses, sizes := make([]float64, n), make([]float64, n)
	for i, moment := range moments {
		row := s.v.RawRowView(i)
		misses[i%n] += math.Abs(moment - floats.Dot(row, x))
		for j, v := range row {
			sizes[i%n] += math.Abs(v * x[j])
		}
	}
	distance := 0.0
	for a, miss := range misses {
		distance = max(distance, miss/(sizes[a]+miss+negligible))
	}
	return distance
}
