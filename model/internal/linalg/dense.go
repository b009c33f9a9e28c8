// Package linalg holds the linear algebra that gonum lacks, spells at length or does slowly.
//
// Each file stands alone: vectors (vector.go), sparse vectors and matrices (sparse.go, compressed.go), a fast
// product (product.go), and factorisations (lu.go, cholesky.go). A [Solver] chooses between those and [GMRES].
package linalg

import (
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// Identity returns the n×n identity.
func Identity(n int) *mat.Dense {
	m := mat.NewDense(n, n, nil)
	for i := range n {
		m.Set(i, i, 1)
	}
	return m
}

// Apply returns mv.
func Apply(m mat.Matrix, v []float64) []float64 {
	var out mat.VecDense
	out.MulVec(m, mat.NewVecDense(len(v), v))
	return out.RawVector().Data
}

// Column views v as a matrix of one column.
func Column(v []float64) *mat.Dense { return mat.NewDense(len(v), 1, v) }

// ScaleRows returns diag(weights)·m.
func ScaleRows(m *mat.Dense, weights []float64) *mat.Dense {
	scaled := mat.DenseCopyOf(m)
	for i, weight := range weights {
		floats.Scale(weight, scaled.RawRowView(i))
	}
	return scaled
}

// SelectRows returns the given rows of m.
func SelectRows(m *mat.Dense, rows []int) *mat.Dense {
	_, width := m.Dims()
	selected := mat.NewDense(len(rows), width, nil)
	for i, row := range rows {
		selected.SetRow(i, m.RawRowView(row))
	}
	return selected
}

// SymmetricPart returns (M + Mᵀ)/2, in the storage of m.
func SymmetricPart(m *mat.Dense) *mat.SymDense {
	n, _ := m.Dims()
	data := m.RawMatrix().Data
	for i := range n {
		for j := range i {
			mean := (data[i*n+j] + data[j*n+i]) / 2
			data[i*n+j], data[j*n+i] = mean, mean
		}
	}
	return mat.NewSymDense(n, data)
}

// MatrixOf returns the matrix of a linear map of n numbers.
func MatrixOf(n int, apply func(dst, x []float64)) *mat.Dense {
	m := mat.NewDense(n, n, nil)
	unit, image := make([]float64, n), make([]float64, n)
	for j := range n {
		unit[j] = 1
		apply(image, unit)
		m.SetCol(j, image)
		unit[j] = 0
	}
	return m
}

// Pack appends the upper triangle of a matrix to dst, row by row.
func Pack(dst []float64, m mat.Matrix) []float64 {
	n, _ := m.Dims()
	for i := range n {
		for j := i; j < n; j++ {
			dst = append(dst, m.At(i, j))
		}
	}
	return dst
}

// Unpack is the inverse of Pack.
func Unpack(n int, upper []float64) *mat.SymDense {
	m := mat.NewSymDense(n, nil)
	for i := range n {
		for j := i; j < n; j++ {
			m.SetSym(i, j, upper[j-i])
		}
		upper = upper[n-i:]
	}
	return m
}
