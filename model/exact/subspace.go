package exact

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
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

// conserve makes the differences of a whole space still sum to 0 after a change. The slow subspace has none.
func (s subspace) conserve(m *mixer, change *mat.Dense) {
	rows, size := s.v.Dims()
	ofSums := rows / m.sites() * size
	ofSites, leak := change.RawMatrix().Data[ofSums:], make([]float64, ofSums)
	if len(ofSites) > 0 {
		m.addTotal(leak, 1, ofSites)
		m.spread(ofSites, -1, leak)
	}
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

// distance returns how far the moments lie outside the subspace, with each monomial in units of its size. It looks at
// the sites of the trace's coordinates too, since the trace may still remember its start when the state does not.
func (s subspace) distance(m *mixer, moments, sizes []float64) (worst float64) {
	x := s.coordinates(m, moments)
	for monomial := range 1 + m.source.traceDim {
		misses, mass := make([]float64, len(sizes)), 0.0
		for site := monomial; site < m.sites(); site += m.perState {
			mass += math.Abs(m.law[site])
			for a, size := range sizes {
				i := site*len(sizes) + a
				misses[a] += math.Abs(moments[i]-floats.Dot(s.v.RawRowView(i), x)) / (size + negligible)
			}
		}
		worst = max(worst, largest(misses)/max(1, mass))
	}
	return worst
}
