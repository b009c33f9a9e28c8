package exact

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/lapack/lapack64"
	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model/internal/linalg"
)

// An affineRow is the function constant + slope·e.
type affineRow struct {
	constant float64
	slope    linalg.Sparse
}

// affineRowOf takes the coefficients of x = (1, e).
func affineRowOf(coefficients []float64) affineRow {
	return affineRow{coefficients[0], linalg.SparseOf(coefficients[1:])}
}

func (r affineRow) at(e []float64) float64 { return r.constant + r.slope.Dot(e) }

// addTo adds scale times the coefficients of x = (1, e) to dst.
func (r affineRow) addTo(dst []float64, scale float64) {
	dst[0] += scale * r.constant
	r.slope.AddTo(dst[1:], scale)
}

func unitVector(i int) linalg.Sparse { return linalg.Sparse{{Index: i, Value: 1}} }

// inverse factorises m in place and returns the function that overwrites b with m⁻¹b, which is not finite if m is singular.
func inverse(m *mat.Dense) func(b *mat.Dense) {
	factors, _ := linalg.Factorise(m)
	return factors.Solve
}

// matrixOf returns the matrix of a linear map of n numbers.
func matrixOf(n int, apply func(dst, x []float64)) *mat.Dense {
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

// positiveDefinite reads the upper triangle of m, and overwrites it.
func positiveDefinite(m *mat.Dense) bool {
	raw := m.RawMatrix()
	_, ok := lapack64.Potrf(blas64.Symmetric{Uplo: blas.Upper, N: raw.Rows, Stride: raw.Stride, Data: raw.Data})
	return ok && finite(mat.Trace(m))
}

// pack appends the upper triangle of a matrix to dst, row by row.
func pack(dst []float64, m mat.Matrix) []float64 {
	n, _ := m.Dims()
	for i := range n {
		for j := i; j < n; j++ {
			dst = append(dst, m.At(i, j))
		}
	}
	return dst
}

// unpack is the inverse of pack.
func unpack(n int, upper []float64) *mat.SymDense {
	m := mat.NewSymDense(n, nil)
	for i := range n {
		for j := i; j < n; j++ {
			m.SetSym(i, j, upper[j-i])
		}
		upper = upper[n-i:]
	}
	return m
}

// addScaled adds c·x to the start of dst. A short vector is not worth a call to assembly.
func addScaled(dst []float64, c float64, x []float64) {
	dst = dst[:len(x)]
	if len(x) > 12 {
		floats.AddScaled(dst, c, x)
		return
	}
	for i, v := range x {
		dst[i] += float64(c * v)
	}
}

// addCompensated adds change to sum, and keeps in lost what the rounding has left out (Kahan, 1965).
func addCompensated(sum, lost, change []float64) {
	for i, c := range change {
		c += lost[i]
		rounded := sum[i] + c
		sum[i], lost[i] = rounded, c-(rounded-sum[i])
	}
}

func flush(x []float64, threshold float64) {
	for i, v := range x {
		if math.Abs(v) < threshold {
			x[i] = 0
		}
	}
}

// largest returns ‖x‖∞, or NaN if x holds one.
func largest(x []float64) float64 {
	norm := 0.0
	for _, v := range x {
		if size := math.Abs(v); size > norm || math.IsNaN(size) {
			norm = size
		}
	}
	return norm
}

func finite(v float64) bool { return !math.IsNaN(v) && !math.IsInf(v, 0) }

func unknowns(n int) []float64 { return slices.Repeat([]float64{math.NaN()}, n) }

// table returns rows that share one array.
func table(rows, width int) [][]float64 {
	numbers, t := make([]float64, rows*width), make([][]float64, rows)
	for i := range t {
		t[i] = numbers[i*width : (i+1)*width : (i+1)*width]
	}
	return t
}
