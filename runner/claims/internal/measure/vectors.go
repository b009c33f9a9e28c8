package measure

import (
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// RandomPoint returns a vector of the given length in a random direction.
func RandomPoint(random *rand.Rand, dimension int, length float64) []float64 {
	point := make([]float64, dimension)
	for i := range point {
		point[i] = random.Float64() - 0.5
	}
	floats.Scale(length/floats.Norm(point, 2), point)
	return point
}

// Geometric returns first, first·ratio, first·ratio², and so on.
func Geometric(first, ratio float64, count int) []float64 {
	terms := []float64{first}
	for len(terms) < count {
		terms = append(terms, last(terms)*ratio)
	}
	return terms
}

// IsZero reports whether every entry is 0.
func IsZero(v []float64) bool { return floats.Norm(v, 1) == 0 }

// Apply returns mv.
func Apply(m mat.Matrix, v []float64) []float64 {
	var product mat.VecDense
	product.MulVec(m, mat.NewVecDense(len(v), v))
	return product.RawVector().Data
}

// Along returns vᵀmv.
func Along(m mat.Matrix, v []float64) float64 {
	u := mat.NewVecDense(len(v), v)
	return mat.Inner(u, m, u)
}

// Distance returns the Frobenius norm of a − b.
func Distance(a, b mat.Matrix) float64 {
	var difference mat.Dense
	difference.Sub(a, b)
	return mat.Norm(&difference, 2)
}

func last[T any](items []T) T { return items[len(items)-1] }
