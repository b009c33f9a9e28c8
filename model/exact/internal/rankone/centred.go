package rankone

import (
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model/exact/internal/poly"
	"github.com/tdsde/tdsde/model/internal/linalg"
)

// Centred returns the update of the pair (w, ē), where ē is a path without noise and w = e − ē:
//
//	w ← w + αH(1, w + ē) − αFē,
//	ē ← ē + αFē.
//
// Any matrix F gives the same e. With the mean dynamics F = −A, ē is near the mean and w is small. A variance is then a
// moment of w, and is found with no subtraction of large numbers.
//
// The result has no States until its FindTerms is called.
func (u *Update) Centred(alpha float64) *Update {
	pair := &Update{System: u.System, Dim: 2 * u.Dim, TraceDim: u.TraceDim, Counts: u.centredCounts()}
	pair.FindTerms = sync.OnceFunc(func() {
		u.FindTerms()
		drift := u.meanPathDrift(alpha)
		for _, state := range u.States {
			centred := State{Number: state.Number, Weight: state.Weight}
			for _, g := range state.Groups {
				for _, h := range g.Maps {
					centred.Groups = append(centred.Groups, u.centredGroup(&g, h, drift))
				}
			}
			pair.States = append(pair.States, centred)
		}
	})
	return pair
}

// centredCounts estimates the Counts of the pair's update, as centredGroup writes it.
func (u *Update) centredCounts() Counts {
	c, d := u.Counts, float64(u.Dim)
	entriesOfH := min(d*d, c.Writes*c.Reads/c.Terms)
	entriesOfF := min(d*d, entriesOfH*c.Maps)
	entriesOfNoise := c.Writes / c.Terms

	c.Groups, c.GroupRows = c.Maps, c.MapRows // each map is a group of its own
	c.Terms = 2*d + 1
	c.Writes = 2*d + entriesOfNoise
	c.Reads = entriesOfH + 2*entriesOfF
	return c
}

// meanPathDrift returns the F of ē. It is −A, or 0 if A is stable and yet the steps ē ← ē − αAē would diverge.
func (u *Update) meanPathDrift(alpha float64) *mat.Dense {
	drift := mat.DenseCopyOf(u.System.Drift().Slice(1, u.Dim+1, 1, u.Dim+1))
	withoutSums := drift.Slice(0, u.System.Moving(), 0, u.System.Moving())
	var eigen mat.Eigen
	if !u.System.Base.Stable || !eigen.Factorize(withoutSums, mat.EigenNone) {
		return drift
	}
	for _, v := range eigen.Values(nil) {
		// This is (|1 + αv|² − 1)/α. The threshold passes over an eigenvalue that is 0 but for rounding.
		growth := 2*real(v) + alpha*(real(v)*real(v)+imag(v)*imag(v))
		if growth > 1e-9*u.DriftNorm() {
			drift.Zero()
		}
	}
	return drift
}

// centredGroup writes a map as one term for the reward's noise, and then one for each coordinate of the pair.
func (u *Update) centredGroup(g *Group, h Map, drift *mat.Dense) Group {
	var reads []Read
	var writes []Write
	for k, r := range h.Reads {
		if r.Std != 0 {
			reads = append(reads, Read{Std: r.Std})
			writes = append(writes, g.Writes[k])
		}
	}
	matrices := u.matricesOf(g, h)
	for i := range u.Dim { // w reads (1, w) through H, and ē through H − F
		row := matrices[0].RawRowView(i)
		onMean := floats.SubTo(make([]float64, u.Dim), row[1:], drift.RawRowView(i))
		r := Read{Affine: poly.AffineOf(slices.Concat(row, onMean))}
		for _, perUnit := range matrices[1:] {
			traced := perUnit.RawRowView(i)
			r.Traced = append(r.Traced, poly.AffineOf(slices.Concat(traced, traced[1:])))
		}
		reads = append(reads, r)
	}
	for i := range u.Dim { // ē reads itself through F
		onMean := linalg.SparseOf(drift.RawRowView(i)).Shifted(u.Dim)
		reads = append(reads, Read{Affine: poly.Affine{Slope: onMean}})
	}
	for i := range 2 * u.Dim {
		writes = append(writes, Write{Vector: linalg.Unit(i)})
	}
	h.Reads = reads
	return Group{Probability: h.Probability, Writes: writes, NextTrace: g.NextTrace, Maps: []Map{h}, Targets: h.Targets}
}

// matricesOf multiplies out a map's H, which is affine in y. It returns H at y = 0, and then its slope along each
// coordinate of y.
func (u *Update) matricesOf(g *Group, h Map) []*mat.Dense {
	matrices := make([]*mat.Dense, 1+u.TraceDim)
	for l := range matrices {
		matrices[l] = mat.NewDense(u.Dim, 1+u.Dim, nil)
	}
	addOuter := func(m *mat.Dense, write linalg.Sparse, read poly.Affine) {
		for _, e := range write {
			read.AddTo(m.RawRowView(e.Index), e.Value)
		}
	}
	for k, w := range g.Writes {
		r := h.Reads[k]
		addOuter(matrices[0], w.Vector, r.Affine)
		for l, traced := range w.Traced {
			addOuter(matrices[1+l], traced, r.Affine)
		}
		for l, traced := range r.Traced {
			addOuter(matrices[1+l], w.Vector, traced)
		}
	}
	return matrices
}
