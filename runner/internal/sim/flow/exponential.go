package flow

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model/cost/fixed"
	"github.com/tdsde/tdsde/model/vec"
	"github.com/tdsde/tdsde/runner/internal/sim/lanes"
)

const (
	seriesRadius = 1.0    // the largest norm of an exponent whose series is summed
	tinyEntry    = 1e-250 // below it an entry is 0, since subnormal numbers are slow on many processors
)

// exponential returns the flow exp(M). It is a series, good to the tolerance, if that is less work to apply.
//
// Only the block of the moving coordinates decides how the series converges: the constant's column and the
// sums' rows have units of their own, and enter linearly.
func exponential(k *vec.Kernel, exponent *mat.Dense, moving int, tolerance float64) Flow {
	size, _ := exponent.Dims()
	entries := exponent.Slice(1, size, 0, 1+moving).(*mat.Dense)
	norm := 0.0
	for i := range moving {
		norm = max(norm, floats.Norm(entries.RawRowView(i)[1:], 1))
	}
	M, terms := lanes.NewOperator(entries), seriesTerms(norm, tolerance)
	d := float64(size - 1)
	seriesIsQuicker := M.Sparse() && seriesWork(terms, d, float64(M.Stored())) <= matrixWork(d, float64(moving))
	if !seriesIsQuicker || !(norm <= seriesRadius) {
		return matrixExponential(k, M, size, moving, norm)
	}
	var series seriesFlow
	for j := terms; j >= 1; j-- {
		series = append(series, M.Times(1/float64(j)))
	}
	return series
}

// seriesWork is that of moving one path by a seriesFlow.
func seriesWork(terms int, d, nonzero float64) float64 {
	return float64(terms) * (nonzero*fixed.LaneOp + 2*d*fixed.LaneOp)
}

// matrixWork is that of moving one path by a matrixFlow.
func matrixWork(d, moving float64) float64 { return d * ((1+moving)*fixed.LaneFMA + fixed.LaneOp) }

// seriesTerms returns the least n ≥ 2 for which ‖M‖ⁿ⁻¹/(n + 1)! is within a tolerance. That is the first term left out
// of exp(M), as a share of ‖M‖², since the constant reaches an average's sums only through two factors of M.
func seriesTerms(norm, tolerance float64) int {
	terms := 2
	for next := min(norm, seriesRadius) / 6; next > tolerance; terms++ {
		next *= min(norm, seriesRadius) / float64(terms+2)
	}
	return terms
}

// matrixExponential uses Taylor's series with scaling and squaring (Moler and Van Loan, 2003), on E = exp(M) − I
// so that slow directions keep their digits. The products run on the kernel, with 64 columns in the lanes of a tile.
func matrixExponential(k *vec.Kernel, m lanes.Operator, size, moving int, norm float64) *matrixFlow {
	_, squarings := math.Frexp(norm / seriesRadius)
	squarings = max(0, squarings)
	scale := math.Ldexp(1, -squarings)

	f := &matrixFlow{entries: make([]float64, (size-1)*(1+moving)), columns: 1 + moving}
	tile, spare := make([]vec.Row, size), make([]vec.Row, size)
	f.sumSeries(k, m.Times(scale), seriesTerms(scale*norm, exactTolerance), tile, spare)
	for range squarings {
		f.square(k, tile, spare)
	}
	for i := range moving {
		f.row(i)[1+i]++
	}
	return f
}

// sumSeries stores Σ Mʲ/j! for j = 1 … terms in f, by Horner's rule.
func (f *matrixFlow) sumSeries(k *vec.Kernel, m lanes.Operator, terms int, tile, spare []vec.Row) {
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
			m.AddTo(k, spare[1:], tile[:f.columns])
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
