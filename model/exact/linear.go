package exact

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/lapack/lapack64"
	"gonum.org/v1/gonum/mat"
)

// inverse factorises m in place and returns the function that overwrites b with m⁻¹b.
func inverse(m *mat.Dense) func(b []float64) {
	n, _ := m.Dims()
	pivots := make([]int, n)
	lapack64.Getrf(m.RawMatrix(), pivots)
	return func(b []float64) {
		lapack64.Getrs(blas.NoTrans, m.RawMatrix(), blas64.General{Rows: n, Cols: 1, Stride: 1, Data: b}, pivots)
	}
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

// A meter stops a search by the work that it has done, never by the clock.
type meter struct {
	ctx   context.Context
	left  float64 // nanoseconds, by the cost estimates
	whole *meter  // the one that this is a part of, if any
}

func newMeter(ctx context.Context, limit float64) *meter { return &meter{ctx: ctx, left: limit} }

// part returns a meter for a share of what is left.
func (m *meter) part(share float64) *meter { return &meter{m.ctx, share * m.left, m} }

func (m *meter) affords(cost float64) bool {
	return cost <= m.left && finite(cost) && m.ctx.Err() == nil
}

func (m *meter) spend(cost float64) bool {
	if !m.affords(cost) {
		return false
	}
	for ; m != nil; m = m.whole {
		m.left -= cost
	}
	return true
}

const (
	// krylovSize is how many directions GMRES keeps before it restarts.
	krylovSize = 80
	restarts   = 8
	// A large system keeps as few as leastKrylovSize, to stay near krylovNumbers.
	leastKrylovSize, krylovNumbers = 20, 1 << 25
	// stalledTolerance is accepted once rounding keeps the residual from falling.
	stalledTolerance = 1e-9
)

// directions returns how many GMRES keeps for n unknowns.
func directions(n float64) float64 {
	return min(n, krylovSize, max(leastKrylovSize, krylovNumbers/n))
}

// A krylov solves a well-scaled Ax = b by restarted GMRES, with modified
// Gram–Schmidt and Givens rotations.
type krylov struct {
	apply func(dst, x []float64)
	cost  float64 // of apply
	work  *meter
	basis [][]float64
}

// A goal says how a linear system is to be solved.
type goal struct {
	tolerance float64     // of the residual, relative to the solution and the right side
	guesses   [][]float64 // solutions of nearby systems
	work      *meter
}

func (k *krylov) solve(b []float64, g goal) (x []float64, ok bool) {
	x, residual := k.combine(b, g.guesses)
	previous := math.Inf(1)
	for range restarts + 1 {
		norm, scale := floats.Norm(residual, 2), floats.Norm(b, 2)+floats.Norm(x, 2)
		// Beside a huge x any residual looks small, and x could be anything.
		scale = min(scale, 1e-3*floats.Norm(b, 2)/g.tolerance)
		switch {
		case !finite(norm):
			return nil, false
		case norm <= g.tolerance*scale:
			return x, true
		case norm > previous/2:
			return x, norm <= min(stalledTolerance*scale, 1e-2*floats.Norm(b, 2))
		}
		if !k.improve(x, residual, g.tolerance*scale/2) {
			return nil, false
		}
		k.apply(residual, x)
		floats.SubTo(residual, b, residual)
		previous = norm
	}
	return nil, false
}

// combine returns the combination of the guesses with the least residual.
func (k *krylov) combine(b []float64, guesses [][]float64) (x, residual []float64) {
	x, residual = make([]float64, len(b)), slices.Clone(b)
	if len(guesses) == 0 || !k.work.spend(float64(len(guesses)+1)*k.cost) {
		return x, residual
	}
	var sources, images [][]float64
	for _, guess := range guesses {
		source, image := slices.Clone(guess), make([]float64, len(b))
		k.apply(image, source)
		before := floats.Norm(image, 2)
		for i, earlier := range images {
			overlap := floats.Dot(image, earlier)
			floats.AddScaled(image, -overlap, earlier)
			floats.AddScaled(source, -overlap, sources[i])
		}
		if norm := floats.Norm(image, 2); norm > 1e-8*before {
			floats.Scale(1/norm, image)
			floats.Scale(1/norm, source)
			sources, images = append(sources, source), append(images, image)
			floats.AddScaled(x, floats.Dot(b, image), source)
		}
	}
	k.apply(residual, x)
	return x, floats.SubTo(residual, b, residual)
}

func (k *krylov) direction(j, n int) []float64 {
	if j == len(k.basis) {
		k.basis = append(k.basis, make([]float64, n))
	}
	return k.basis[j]
}

// improve adds to x the correction that best removes the residual.
func (k *krylov) improve(x, residual []float64, enough float64) bool {
	n := len(x)
	right := []float64{floats.Norm(residual, 2)}
	floats.ScaleTo(k.direction(0, n), 1/right[0], residual)
	var columns [][]float64
	var cosines, sines []float64
	for j := 0; j < int(directions(float64(n))) && math.Abs(right[j]) > enough; j++ {
		if !k.work.spend(k.cost + 2*streamCost*float64((j+3)*n)) {
			return false
		}
		column := k.extend(j)
		for i := range j {
			column[i], column[i+1] = cosines[i]*column[i]+sines[i]*column[i+1], cosines[i]*column[i+1]-sines[i]*column[i]
		}
		length := math.Sqrt(column[j]*column[j] + column[j+1]*column[j+1])
		cosines, sines = append(cosines, column[j]/length), append(sines, column[j+1]/length)
		column[j] = length
		right = append(right[:j], cosines[j]*right[j], -sines[j]*right[j])
		columns = append(columns, column)
	}
	for j := len(columns) - 1; j >= 0; j-- {
		step := right[j] / columns[j][j]
		floats.AddScaled(right[:j], -step, columns[j][:j])
		floats.AddScaled(x, step, k.basis[j])
	}
	return true
}

// extend adds direction j+1, and returns column j of the Hessenberg matrix.
func (k *krylov) extend(j int) []float64 {
	next, column := k.direction(j+1, len(k.basis[0])), make([]float64, j+2)
	k.apply(next, k.basis[j])
	for i, earlier := range k.basis[:j+1] {
		column[i] = floats.Dot(next, earlier)
		floats.AddScaled(next, -column[i], earlier)
	}
	if column[j+1] = math.Sqrt(floats.Dot(next, next)); column[j+1] > 0 {
		floats.Scale(1/column[j+1], next)
	}
	return column
}
