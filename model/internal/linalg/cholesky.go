package linalg

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// nearlyLargest is the share of the largest diagonal entry that a pivot needs. Symmetric problems
// have tied entries, among which the largest is chosen by rounding, and so differently on each
// processor. The first that reaches a share which is no simple fraction is the same on all.
const nearlyLargest = 0.7310585786

// PivotedCholesky returns as few vectors l as will do for Σ llᵀ to be the positive semidefinite
// matrix m, but for a remainder whose diagonal is at most the tolerance.
func PivotedCholesky(m mat.Symmetric, tolerance float64) (columns [][]float64) {
	n := m.SymmetricDim()
	remaining, used := make([]float64, n), make([]bool, n)
	for i := range remaining {
		remaining[i] = m.At(i, i)
	}
	for largest := floats.Max(remaining); largest > tolerance; largest = floats.Max(remaining) {
		pivot := slices.IndexFunc(remaining, func(v float64) bool { return v >= nearlyLargest*largest })
		column := mat.Col(nil, pivot, m)
		for _, earlier := range columns {
			floats.AddScaled(column, -earlier[pivot], earlier)
		}
		floats.Scale(1/math.Sqrt(remaining[pivot]), column)
		for i, v := range column {
			if used[i] {
				column[i] = 0
			} else {
				remaining[i] -= v * v
			}
		}
		columns = append(columns, column)
		remaining[pivot], used[pivot] = 0, true
	}
	return columns
}
