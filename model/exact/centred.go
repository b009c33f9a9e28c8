package exact

import (
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model/internal/linalg"
)

// centred returns the frame whose coordinates are u = e − ē and then ē, for the mean path ē ← ē + αFē:
//
//	u ← u + αHₑ(ē + u) − αFē.
//
// A variance is then a moment of u, and doubling finds it with no subtraction of large numbers.
// Its states are found only when its terms are.
func (f *frame) centred(alpha float64) *frame {
	c := &frame{system: f.system, dim: 2 * f.dim, traceDim: f.traceDim, tally: f.tally}
	d, t := float64(f.dim), &c.tally
	own := min(d*d, t.writes*t.slopes/t.terms)
	t.groups, t.terms, t.writes, t.slopes = t.branches, 2*d+1, 2*d+t.writes/t.terms, own+2*min(d*d, own*t.branches)
	t.carries = t.deposits
	c.findTerms = sync.OnceFunc(func() {
		f.findTerms()
		drift := f.followedDrift(alpha)
		for _, st := range f.states {
			groups := st.groups
			st.groups = nil
			for _, g := range groups {
				for _, b := range g.branches {
					st.groups = append(st.groups, f.centredGroup(&g, b, drift))
				}
			}
			c.states = append(c.states, st)
		}
	})
	return c
}

// followedDrift returns the F that ē follows, on e alone. It is 0 where Euler's steps would run
// away from a mean that does not.
func (f *frame) followedDrift(alpha float64) *mat.Dense {
	drift := mat.DenseCopyOf(f.system.Drift().Slice(1, f.dim+1, 1, f.dim+1))
	var eigen mat.Eigen
	if !f.system.Base.Stable || !eigen.Factorize(drift.Slice(0, f.firstSum(), 0, f.firstSum()), mat.EigenNone) {
		return drift
	}
	for _, v := range eigen.Values(nil) {
		growth := 2*real(v) + alpha*(real(v)*real(v)+imag(v)*imag(v)) // (|1 + αv|² − 1)/α
		if growth > 1e-9*f.speed() {
			drift.Zero()
		}
	}
	return drift
}

// centredGroup writes a branch with one term for each coordinate, after one for the reward's noise.
func (f *frame) centredGroup(g *group, b branch, drift *mat.Dense) group {
	c := group{probability: b.probability, nextTrace: g.nextTrace, targets: b.targets}
	update, reads := f.updateMatrices(g, &b), b.reads
	b.reads = nil
	add := func(r read, w write) { b.reads, c.writes = append(b.reads, r), append(c.writes, w) }
	for k, r := range reads {
		if r.std != 0 {
			add(read{std: r.std}, g.writes[k])
		}
	}
	for i := range f.dim {
		row := update[0].RawRowView(i)
		onMean := floats.SubTo(make([]float64, f.dim), row[1:], drift.RawRowView(i))
		r := read{affineRow: affineRowOf(slices.Concat(row, onMean))}
		for _, traced := range update[1:] {
			r.traced = append(r.traced, affineRowOf(slices.Concat(traced.RawRowView(i), traced.RawRowView(i)[1:])))
		}
		add(r, write{vector: unitVector(i)})
	}
	for i := range f.dim {
		slope := linalg.SparseOf(slices.Concat(make([]float64, f.dim), drift.RawRowView(i)))
		add(read{affineRow: affineRow{slope: slope}}, write{vector: unitVector(f.dim + i)})
	}
	c.branches = []branch{b}
	return c
}

// updateMatrices returns a branch's Hₑ[y], which is linear in y: its value at 0, then its slope along each coordinate.
func (f *frame) updateMatrices(g *group, b *branch) []*mat.Dense {
	matrices := make([]*mat.Dense, 1+f.traceDim)
	for l := range matrices {
		matrices[l] = mat.NewDense(f.dim, 1+f.dim, nil)
	}
	add := func(m *mat.Dense, u linalg.Sparse, r affineRow) {
		for _, e := range u {
			r.addTo(m.RawRowView(e.Index), e.Value)
		}
	}
	for k, w := range g.writes {
		add(matrices[0], w.vector, b.reads[k].affineRow)
		for l, u := range w.traced {
			add(matrices[1+l], u, b.reads[k].affineRow)
		}
		for l, r := range b.reads[k].traced {
			add(matrices[1+l], w.vector, r)
		}
	}
	return matrices
}
