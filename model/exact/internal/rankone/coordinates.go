package rankone

import (
	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/exact/internal/poly"
	"github.com/tdsde/tdsde/model/internal/linalg"
)

// InBasis reports whether the update's coordinates differ from the system's. They are then those of an orthonormal
// basis of the span of the updates, and the iterate is the last one.
func (u *Update) InBasis() bool { return u.basis != nil }

// Coordinate returns coordinate i of an iterate, as weights on x = (1, e). The iterate is given by its weights on the
// copies of the recursion and on an average's sum.
func (u *Update) Coordinate(i int, iterate model.Readout) (weights linalg.Sparse) {
	if u.InBasis() {
		return linalg.SparseOf(u.basis.RawRowView(i)).Shifted(1)
	}
	for c, weight := range iterate {
		if weight != 0 {
			weights = append(weights, linalg.Entry{Index: 1 + c*u.System.Base.D + i, Value: weight})
		}
	}
	return weights
}

// ReduceAffine takes a matrix from the system's coordinates into the update's. It maps x = (1, e) to a change of e, and
// so has one more column than rows.
func (u *Update) ReduceAffine(m mat.Matrix) *mat.Dense {
	if !u.InBasis() {
		return mat.DenseCopyOf(m)
	}
	lift := mat.NewDense(u.System.D+1, u.Dim+1, nil)
	lift.Set(0, 0, 1)
	lift.Slice(1, u.System.D+1, 1, u.Dim+1).(*mat.Dense).Copy(u.basis)
	return linalg.Product(u.basis.T(), linalg.Product(m, lift))
}

// AffineRows returns the rows for e of a square matrix that acts on x = (1, e), in the update's coordinates.
func (u *Update) AffineRows(m *mat.Dense) []poly.Affine {
	lower := u.ReduceAffine(m.Slice(1, u.System.D+1, 0, u.System.D+1))
	rows := make([]poly.Affine, u.Dim)
	for i := range rows {
		rows[i] = poly.AffineOf(lower.RawRowView(i))
	}
	return rows
}

// Reduce takes a square matrix that acts on e from the system's coordinates into the update's.
func (u *Update) Reduce(m mat.Matrix) mat.Matrix {
	if !u.InBasis() {
		return m
	}
	return linalg.Product(u.basis.T(), linalg.Product(m, u.basis))
}

// Expand is the inverse of Reduce, for a symmetric matrix.
func (u *Update) Expand(m *mat.SymDense) *mat.SymDense {
	if !u.InBasis() {
		return m
	}
	expanded := linalg.Product(u.basis, linalg.Product(m, u.basis.T()))
	return mat.NewSymDense(u.System.D, expanded.RawMatrix().Data)
}

// OnAllStates overwrites a table that has a row for each of the update's states. solve does the work, in place, on a
// table with a row for each of the system's states, in which the added rows are 0.
func (u *Update) OnAllStates(table *mat.Dense, solve func(*mat.Dense) *mat.Dense) {
	n, width := table.Dims()
	if n == u.System.N {
		solve(table)
		return
	}
	all := mat.NewDense(u.System.N, width, nil)
	for s, state := range u.States {
		all.SetRow(state.Number, table.RawRowView(s))
	}
	solve(all)
	for s, state := range u.States {
		table.SetRow(s, all.RawRowView(state.Number))
	}
}

// Fundamental returns the chain's fundamental matrix Z = Σₖ (Pᵏ − 1μᵀ), on the update's states.
func (u *Update) Fundamental() *mat.Dense {
	z, n := u.System.Fundamental(), len(u.States)
	if n == u.System.N {
		return z
	}
	kept := mat.NewDense(n, n, nil)
	kept.Apply(func(i, j int, _ float64) float64 { return z.At(u.States[i].Number, u.States[j].Number) }, kept)
	return kept
}
