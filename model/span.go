package model

import (
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model/internal/linalg"
)

// findBasis returns an orthonormal basis of the directions in which the recurrent states
// move x, block by block, or nil if there are none.
func (s *System) findBasis() *mat.Dense {
	u := s.Update
	var columns []float64
	for b := range u.Blocks {
		span := rowSpan(u.Rows, s.rowsUsed(func(t Term) []Part { return t.Write }, b))
		for j := 0; span != nil && j < span.RawMatrix().Cols; j++ {
			column := make([]float64, s.D)
			mat.Col(u.Block(column, b), j, span)
			columns = append(columns, column...)
		}
	}
	if columns == nil {
		return nil
	}
	return mat.DenseCopyOf(mat.NewDense(len(columns)/s.D, s.D, columns).T())
}

// rowsUsed returns the rows that one side of the terms places in a block, on recurrent transitions.
func (s *System) rowsUsed(side func(Term) []Part, block int) (rows []int) {
	u := s.given
	used := make([]bool, u.Rows.RawMatrix().Rows)
	for _, t := range u.Terms {
		for _, p := range side(t) {
			if p.Row == nil { // the trace is a sum of its own rows
				p.Row, p.Weights = u.Trace.Row, u.Trace.Ratio
			}
			for e, row := range p.Row {
				used[row] = used[row] || p.Block == block && p.Weight(e) != 0 && s.Source.Stationary[u.Transitions[e].From] > 0
			}
		}
	}
	for row, isUsed := range used {
		if isUsed {
			rows = append(rows, row)
		}
	}
	return rows
}

// rowSpan returns an orthonormal basis of the span of some rows, made of unit
// vectors where those will do, or nil if the rows are all 0.
func rowSpan(all *mat.Dense, rows []int) *mat.Dense {
	if rows == nil {
		return nil
	}
	features := linalg.SelectRows(all, rows)
	n, d := features.Dims()
	var used []int
	var norms []float64
	nonzero := make([]int, n)
	for i := range d {
		values := mat.Col(nil, i, features)
		if norm := floats.Norm(values, 2); norm > 0 {
			used, norms = append(used, i), append(norms, norm)
		}
		for row, v := range values {
			if v != 0 {
				nonzero[row]++
			}
		}
	}
	if len(used) == 0 {
		return nil
	}
	axes := mat.DenseCopyOf(linalg.SelectRows(linalg.Identity(d), used).T())
	if slices.Max(nonzero) == 1 { // no two features overlap
		return axes
	}

	// Rank must not depend on the features' units, so they are scaled to length 1.
	scaled := mat.NewDense(n, len(used), nil)
	scaled.Apply(func(row, i int, _ float64) float64 { return features.At(row, used[i]) / norms[i] }, scaled)
	var svd mat.SVD
	svd.Factorize(scaled, mat.SVDNone)
	rank := svd.Rank(rankTolerance)
	if rank == len(used) {
		return axes
	}
	var directions, basis mat.Dense
	svd.Factorize(scaled, mat.SVDThinV)
	svd.VTo(&directions)
	svd.Factorize(linalg.ScaleRows(&directions, norms).Slice(0, len(used), 0, rank), mat.SVDThinU)
	svd.UTo(&basis)
	return linalg.Product(axes, &basis)
}

// reduce returns a D×D matrix in the basis of the span, and expand goes back.
func (s *System) reduce(m mat.Matrix) *mat.Dense {
	if s.Rank == s.D {
		return mat.DenseCopyOf(m)
	}
	return linalg.Product(s.Basis.T(), linalg.Product(m, s.Basis))
}

func (s *System) expand(m *mat.Dense) *mat.Dense {
	if s.Rank == s.D {
		return m
	}
	return linalg.Product(s.Basis, linalg.Product(m, s.Basis.T()))
}
