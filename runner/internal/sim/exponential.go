package sim

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model/cost"
	"github.com/tdsde/tdsde/model/vec"
)

// exponential returns the flow exp(M). It is a series if that is the cheaper to apply, and is then good to the tolerance.
//
// Only the block of the moving coordinates decides how the series converges: the constant's column and the
// sums' rows have units of their own, and enter linearly.
func exponential(k *vec.Kernel, exponent *mat.Dense, moving int, tolerance float64) flow {
	size, _ := exponent.Dims()
	m, norm := exponent.Slice(1, size, 0, 1+moving).(*mat.Dense), 0.0
	for i := range moving {
		norm = max(norm, floats.Norm(m.RawRowView(i)[1:], 1))
	}
	o, d, terms := newOperator(m), float64(size-1), seriesTerms(norm, tolerance)
	if !o.sparse() || !(norm <= seriesRadius) || seriesCost(terms, d, float64(len(o.values))) > matrixCost(d, float64(moving)) {
		return matrixExponential(k, o, size, moving, norm)
	}
	var series seriesFlow
	for j := terms; j >= 1; j-- {
		series = append(series, o.times(1/float64(j)))
	}
	return series
}

func seriesCost(terms int, d, nonzero float64) float64 {
	return float64(terms) * (nonzero*sparseEntryCost + 2*d*cost.LaneOp)
}

func matrixCost(d, moving float64) float64 { return d * ((1+moving)*cost.LaneFMA + cost.LaneOp) }

// seriesTerms returns how many terms give exp(M) − I to a tolerance. From the constant to a sum takes two factors of M.
func seriesTerms(norm, tolerance float64) int {
	terms := 2
	for next := min(norm, seriesRadius) / 6; next > tolerance; terms++ {
		next *= min(norm, seriesRadius) / float64(terms+2)
	}
	return terms
}

// matrixExponential uses Taylor's series with scaling and squaring (Moler and Van Loan, 2003), on E = exp(M) − I
// so that slow directions keep their digits. The products run on the kernel, with 64 columns in the lanes of a tile.
func matrixExponential(k *vec.Kernel, m operator, size, moving int, norm float64) *matrixFlow {
	_, squarings := math.Frexp(norm / seriesRadius)
	squarings = max(0, squarings)
	scale := math.Ldexp(1, -squarings)

	f := &matrixFlow{entries: make([]float64, (size-1)*(1+moving)), columns: 1 + moving}
	tile, spare := make([]vec.Row, size), make([]vec.Row, size)
	f.sumSeries(k, m.times(scale), seriesTerms(scale*norm, exactFlow), tile, spare)
	for range squarings {
		f.square(k, tile, spare)
	}
	for i := range moving {
		f.row(i)[1+i]++
	}
	return f
}

// sumSeries stores Σ Mʲ/j! for j = 1 … terms in f, by Horner's rule.
func (f *matrixFlow) sumSeries(k *vec.Kernel, m operator, terms int, tile, spare []vec.Row) {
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
func (f *matrixFlow) square(k *vec.Kernel, tile, spare []vec.Row) {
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
func (f *matrixFlow) storeColumns(dst []float64, first int, tile []vec.Row) {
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
