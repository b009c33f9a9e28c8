package sim

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/runner/internal/vec"
)

// exponential returns the flow exp(M), by Taylor's series with scaling and squaring (Moler and Van Loan, 2003).
// The products run on the kernel, with 64 columns in the lanes of a tile, and a sparse M makes the series cheap.
//
// It works on E = exp(M) − I, so slow directions keep their digits. Only the block of the moving coordinates
// decides the scaling: the constant's column and the sums' rows have units of their own, and enter linearly.
func exponential(k *vec.Kernel, exponent *mat.Dense, moving int) *flow {
	size, _ := exponent.Dims()
	m, norm := mat.DenseCopyOf(exponent.Slice(1, size, 0, 1+moving)), 0.0
	for i := range moving {
		norm = max(norm, floats.Norm(m.RawRowView(i)[1:], 1))
	}
	_, squarings := math.Frexp(norm / seriesRadius)
	squarings = max(0, squarings)
	floats.Scale(math.Ldexp(1, -squarings), elements(m))

	f := &flow{entries: make([]float64, (size-1)*(1+moving)), columns: 1 + moving}
	tile, spare := make([]vec.Row, size), make([]vec.Row, size)
	f.sumSeries(k, newOperator(m), seriesTerms(math.Ldexp(norm, -squarings)), tile, spare)
	for range squarings {
		f.square(k, tile, spare)
	}
	for i := range moving {
		f.row(i)[1+i]++
	}
	return f
}

// seriesTerms returns how many terms give exp(M) − I to rounding. A path from the constant to a sum takes two factors of M.
func seriesTerms(norm float64) int {
	terms := 2
	for next := norm / 6; next > 0x1p-54 && terms < 20; terms++ {
		next *= norm / float64(terms+2)
	}
	return terms
}

// sumSeries stores Σ Mʲ/j! for j = 1 … terms in f, by Horner's rule.
func (f *flow) sumSeries(k *vec.Kernel, m operator, terms int, tile, spare []vec.Row) {
	last := 1.0
	for j := 2; j <= terms; j++ {
		last /= float64(j)
	}
	for first := 0; first < f.columns; first += vec.Lanes {
		clear(tile)
		for j, coefficient := terms, last; j >= 1; j, coefficient = j-1, coefficient*float64(j) {
			if j == 1 {
				coefficient = 1 // without the rounding of the factorials
			}
			for column := first; column < min(f.columns, first+vec.Lanes); column++ {
				tile[column][column-first] += coefficient
			}
			clear(spare)
			m.addTo(k, spare[1:], tile[:f.columns])
			tile, spare = spare, tile
		}
		f.storeColumns(f.entries, first, tile)
	}
}

// square takes the E of a flow to that of twice the time, 2E + E².
func (f *flow) square(k *vec.Kernel, tile, spare []vec.Row) {
	squared := make([]float64, len(f.entries))
	for first := 0; first < f.columns; first += vec.Lanes {
		clear(tile)
		for i := range tile[1:] {
			copy(tile[1+i][:], f.row(i)[first:])
		}
		floats.ScaleTo(vec.Flat(spare), 2, vec.Flat(tile))
		k.MulAdd(spare[1:], f.entries, tile[:f.columns])
		f.storeColumns(squared, first, spare)
	}
	f.entries = squared
}

// storeColumns copies the lanes of a tile to the columns from first on, of a matrix of f's shape.
func (f *flow) storeColumns(dst []float64, first int, tile []vec.Row) {
	for i := range tile[1:] {
		row := dst[i*f.columns:][first:min(f.columns, first+vec.Lanes)]
		for j := range row {
			row[j] = tile[1+i][j]
			if math.Abs(row[j]) < tinyEntry {
				row[j] = 0
			}
		}
	}
}

// nonzeroDrift counts the entries of A that are not 0.
func nonzeroDrift(s *model.System) float64 {
	type key struct{}
	return model.Derived(s, key{}, func() float64 { return float64(countNonzero(elements(s.A))) })
}
