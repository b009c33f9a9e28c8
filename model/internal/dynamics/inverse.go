package dynamics

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model/internal/linalg"
	"github.com/tdsde/tdsde/model/internal/numeric"
)

// An inverse solves Ax = h. If A is singular it takes x in A's range, where the mean dynamics end: x = Ay with A²y = h.
type inverse struct {
	a        *mat.Dense
	rowScale []float64 // gives each row a largest entry of 1
	lu       linalg.LU // of the scaled rows
	square   *mat.SVD  // of A², if A is singular
}

func invert(a *mat.Dense) *inverse {
	n, _ := a.Dims()
	inv := &inverse{a: a, rowScale: make([]float64, n)}
	for i := range n {
		inv.rowScale[i] = 1 / floats.Norm(a.RawRowView(i), math.Inf(1))
	}
	scaled := linalg.ScaleRows(a, inv.rowScale)
	if numeric.Finite(inv.rowScale...) && wellPosed(scaled) {
		inv.lu, _ = linalg.Factorise(scaled)
	} else {
		inv.square = new(mat.SVD)
		inv.square.Factorize(linalg.Product(a, a), mat.SVDThin)
	}
	return inv
}

// wellPosed reports whether m is regular beyond rounding, whatever the units of its columns.
func wellPosed(m *mat.Dense) bool {
	columns := mat.DenseCopyOf(m.T())
	for i := range columns.RawMatrix().Rows {
		column := columns.RawRowView(i)
		floats.Scale(1/floats.Norm(column, math.Inf(1)), column)
	}
	lu, regular := linalg.Factorise(columns)
	return regular && numeric.Finite(columns.RawMatrix().Data...) && lu.ReciprocalCondition() > numeric.Epsilon
}

func (inv *inverse) singular() bool { return inv.square != nil }

// solve overwrites h with x.
func (inv *inverse) solve(h *mat.Dense) {
	if !inv.singular() {
		h.Copy(linalg.ScaleRows(h, inv.rowScale))
		inv.lu.Solve(h)
		return
	}
	rank := inv.square.Rank(numeric.RankTolerance * numeric.RankTolerance)
	if rank == 0 {
		h.Zero()
		return
	}
	var y mat.Dense
	inv.square.SolveTo(&y, h, rank)
	h.Mul(inv.a, &y)
}
