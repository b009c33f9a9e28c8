// Package linalg holds the linear algebra that gonum lacks, spells at length or does slowly: sparse
// vectors and matrices, a fast product, an LU factorisation in place, and GMRES.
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
