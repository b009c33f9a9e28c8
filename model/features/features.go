// Package features builds families of features for n states that lie in a line,
// evenly spaced from x = 0 to x = 1. Each function returns an n×d matrix whose
// bits are the same on every machine.
package features

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/mat"
)

func build(n, d int, feature func(s, i int) float64) *mat.Dense {
	m := mat.NewDense(n, d, nil)
	for s := range n {
		for i := range d {
			m.Set(s, i, feature(s, i))
		}
	}
	return m
}

// position returns the place of the i-th of n evenly spaced points in [0, 1].
func position(i, n int) float64 {
	if n == 1 {
		return 0.5
	}
	return float64(i) / float64(n-1)
}

// Aggregate returns the indicators of groups of neighbours, as equal in size as can be.
func Aggregate(n, groups int) *mat.Dense {
	m := mat.NewDense(n, groups, nil)
	for s := range n {
		m.Set(s, s*groups/n, 1)
	}
	return m
}

// Polynomial returns φᵢ = xⁱ for i = 0 … degree.
func Polynomial(n, degree int) *mat.Dense {
	m := mat.NewDense(n, degree+1, nil)
	for s := range n {
		power := 1.0
		for i := range degree + 1 {
			m.Set(s, i, power)
			power *= position(s, n)
		}
	}
	return m
}

// Fourier returns φᵢ = cos(iπx) for i = 0 … order.
func Fourier(n, order int) *mat.Dense {
	return build(n, order+1, func(s, i int) float64 { return cosPi(i*s, max(1, n-1)) })
}

// RBF returns φᵢ = exp(−(x − cᵢ)²/(2·width²)), with centres evenly spaced over [0, 1].
func RBF(n, centers int, width float64) *mat.Dense {
	return build(n, centers, func(s, i int) float64 {
		z := (position(s, n) - position(i, centers)) / width
		return decay(z * z / 2)
	})
}

// Random returns independent uniform features with mean 0 and E‖φ(s)‖² = 1.
func Random(n, dimension int, seed uint64) *mat.Dense {
	random := rand.New(rand.NewPCG(seed, 0xfea7))
	scale := math.Sqrt(12 / float64(dimension))
	return build(n, dimension, func(_, _ int) float64 { return (float64(random.Float64()) - 0.5) * scale })
}

// The functions of package math round differently on different processors. In
// these series every product is rounded before it is added.

// cosPi returns cos(π·p/q) for p ≥ 0.
func cosPi(p, q int) float64 {
	p %= 2 * q
	if p > q {
		p = 2*q - p
	}
	y := math.Pi * float64(q-2*p) / float64(2*q) // the result is sin y, with |y| ≤ π/2
	if p == 0 || p == q {
		return math.Copysign(1, y)
	}
	sum := 1.0
	for k := 24.0; k > 0; k -= 2 {
		sum = 1 - float64(sum*y*y/(k*(k+1)))
	}
	return y * sum
}

// decay returns e⁻ˣ for x ≥ 0.
func decay(x float64) float64 {
	if x > 700 {
		return 0
	}
	halvings := math.Round(x / math.Ln2)
	y := float64(halvings*math.Ln2) - x // the result is eʸ, halved so many times
	sum := 1.0
	for k := 16.0; k > 0; k-- {
		sum = 1 + float64(sum*y/k)
	}
	return math.Ldexp(sum, -int(halvings))
}
