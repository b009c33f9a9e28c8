package dynamics

import (
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model/internal/linalg"
	"github.com/tdsde/tdsde/model/internal/markov"
	"github.com/tdsde/tdsde/model/internal/numeric"
	"github.com/tdsde/tdsde/model/internal/update"
)

// findBasis returns an orthonormal basis of the directions in which the recurrent states
// move x, block by block, or nil if there are none.
func findBasis(c *markov.Chain, u *update.Update) *mat.Dense {
	d := u.Dimension()
	var columns []float64
	for b := range u.Blocks {
		written := RowsUsed(c, u, b, func(t update.Term) []update.Part { return t.Write })
		basis := rowBasis(u.Rows, written)
		if basis == nil {
			continue
		}
		for j := range basis.RawMatrix().Cols {
			column := make([]float64, d)
			mat.Col(u.Block(column, b), j, basis)
			columns = append(columns, column...)
		}
	}
	if columns == nil {
		return nil
	}
	return mat.DenseCopyOf(mat.NewDense(len(columns)/d, d, columns).T())
}

// RowsUsed returns the rows that one side of the terms places in a block, on the transitions from recurrent states.
func RowsUsed(c *markov.Chain, u *update.Update, block int, side func(update.Term) []update.Part) (rows []int) {
	used := make([]bool, u.Rows.RawMatrix().Rows)
	for _, t := range u.Terms {
		for _, p := range side(t) {
			if p.Block != block {
				continue
			}
			if p.Row == nil { // the trace is a sum of its own rows
				p.Row, p.Weights = u.Trace.Row, u.Trace.Ratio
			}
			for e, row := range p.Row {
				if recurrent := c.Stationary[u.Transitions[e].From] > 0; recurrent && p.Weight(e) != 0 {
					used[row] = true
				}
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

// rowBasis returns an orthonormal basis of the span of some rows, made of unit
// vectors where those will do, or nil if the rows are all 0.
func rowBasis(all *mat.Dense, rows []int) *mat.Dense {
	if rows == nil {
		return nil
	}
	features := linalg.SelectRows(all, rows)
	n, d := features.Dims()
	var used []int      // the features that are not 0 everywhere
	var norms []float64 // their lengths
	nonzeroInRow := make([]int, n)
	for i := range d {
		feature := mat.Col(nil, i, features)
		if norm := floats.Norm(feature, 2); norm > 0 {
			used = append(used, i)
			norms = append(norms, norm)
		}
		for row, v := range feature {
			if v != 0 {
				nonzeroInRow[row]++
			}
		}
	}
	if used == nil {
		return nil
	}
	axes := mat.DenseCopyOf(linalg.SelectRows(linalg.Identity(d), used).T())
	if slices.Max(nonzeroInRow) == 1 { // no two features overlap
		return axes
	}

	// The rank must not depend on the features' units, so they are scaled to length 1.
	scaled := mat.NewDense(n, len(used), nil)
	scaled.Apply(func(row, i int, _ float64) float64 { return features.At(row, used[i]) / norms[i] }, scaled)
	var svd mat.SVD
	svd.Factorize(scaled, mat.SVDNone)
	rank := svd.Rank(numeric.RankTolerance)
	if rank == len(used) {
		return axes
	}

	// The leading right singular vectors span the rows. In the features' own units they are made orthonormal again.
	var directions, basis mat.Dense
	svd.Factorize(scaled, mat.SVDThinV)
	svd.VTo(&directions)
	leading := linalg.ScaleRows(&directions, norms).Slice(0, len(used), 0, rank)
	svd.Factorize(leading, mat.SVDThinU)
	svd.UTo(&basis)
	return linalg.Product(axes, &basis)
}
