package linalg

import (
	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/lapack"
	"gonum.org/v1/gonum/lapack/lapack64"
	"gonum.org/v1/gonum/mat"
)

// narrowPanel is the most columns that are eliminated one by one. More are halved, so that
// most of the work is in AddProduct.
const narrowPanel = 16

// An LU is a factorised matrix M. Unlike mat.LU it works in place, and does not
// refuse a matrix whose rows merely differ in scale.
type LU struct {
	factors *mat.Dense
	pivots  []int
	norm    float64
}

// Factorise overwrites m. It reports false if a pivot is 0.
func Factorise(m *mat.Dense) (LU, bool) {
	n, _ := m.Dims()
	f := LU{m, make([]int, n), mat.Norm(m, 1)}
	return f, eliminate(m, f.pivots)
}

// eliminate factorises a tall matrix with partial pivoting, by halves (Toledo, 1997).
func eliminate(m *mat.Dense, pivots []int) (regular bool) {
	rows, columns := m.Dims()
	if columns <= narrowPanel {
		return lapack64.Getrf(m.RawMatrix(), pivots)
	}
	half := columns / 2
	left, right := part(m, 0, rows, 0, half), part(m, 0, rows, half, columns)
	regular = eliminate(left, pivots[:half])
	swapRows(right, pivots[:half], false)
	upper, rest := part(right, 0, half, 0, columns-half), part(right, half, rows, 0, columns-half)
	solveTriangle(part(left, 0, half, 0, half), blas.Lower, blas.NoTrans, upper)
	AddProduct(rest, -1, part(left, half, rows, 0, half), upper)
	regular = eliminate(rest, pivots[half:]) && regular
	swapRows(part(left, half, rows, 0, half), pivots[half:], false)
	for i := half; i < columns; i++ {
		pivots[i] += half
	}
	return regular
}

func part(m *mat.Dense, top, bottom, left, right int) *mat.Dense {
	return m.Slice(top, bottom, left, right).(*mat.Dense)
}

// swapRows exchanges each row with its pivot, or undoes that.
func swapRows(m *mat.Dense, pivots []int, undo bool) {
	for i := range pivots {
		if undo {
			i = len(pivots) - 1 - i
		}
		if pivots[i] == i {
			continue
		}
		row, other := m.RawRowView(i), m.RawRowView(pivots[i])
		for j := range row {
			row[j], other[j] = other[j], row[j]
		}
	}
}

// solveTriangle overwrites b with T⁻¹b or T⁻ᵀb, where T is L or U of some factors.
func solveTriangle(factors *mat.Dense, side blas.Uplo, order blas.Transpose, b *mat.Dense) {
	n, columns := b.Dims()
	if n <= narrowPanel {
		raw := factors.RawMatrix()
		triangle := blas64.Triangular{Uplo: side, Diag: blas.NonUnit, N: n, Stride: raw.Stride, Data: raw.Data}
		if side == blas.Lower {
			triangle.Diag = blas.Unit
		}
		blas64.Trsm(blas.Left, order, 1, triangle, b.RawMatrix())
		return
	}
	half := n / 2
	type block struct{ factors, b *mat.Dense }
	first := block{part(factors, 0, half, 0, half), part(b, 0, half, 0, columns)}
	second := block{part(factors, half, n, half, n), part(b, half, n, 0, columns)}
	corner := mat.Matrix(part(factors, half, n, 0, half))
	if side == blas.Upper {
		corner = part(factors, 0, half, half, n)
	}
	if order == blas.Trans {
		corner = corner.T()
	}
	if (side == blas.Upper) == (order == blas.NoTrans) { // from the bottom up
		first, second = second, first
	}
	solveTriangle(first.factors, side, order, first.b)
	AddProduct(second.b, -1, corner, first.b)
	solveTriangle(second.factors, side, order, second.b)
}

// Solve overwrites b with M⁻¹b.
func (f LU) Solve(b *mat.Dense) {
	swapRows(b, f.pivots, false)
	solveTriangle(f.factors, blas.Lower, blas.NoTrans, b)
	solveTriangle(f.factors, blas.Upper, blas.NoTrans, b)
}

// SolveTransposed overwrites b with M⁻ᵀb.
func (f LU) SolveTransposed(b *mat.Dense) {
	solveTriangle(f.factors, blas.Upper, blas.Trans, b)
	solveTriangle(f.factors, blas.Lower, blas.Trans, b)
	swapRows(b, f.pivots, true)
}

// ReciprocalCondition estimates 1/(‖M‖₁‖M⁻¹‖₁).
func (f LU) ReciprocalCondition() float64 {
	n := len(f.pivots)
	return lapack64.Gecon(lapack.MaxColumnSum, f.factors.RawMatrix(), f.norm, make([]float64, 4*n), make([]int, n))
}
