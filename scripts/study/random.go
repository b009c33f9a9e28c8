package main

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// newRandom returns the draws of the i-th problem of a seed. The figures in docs/method.md depend on their order.
func newRandom(seed uint64, i int) *rand.Rand { return rand.New(rand.NewPCG(seed, uint64(i))) }

func pick[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

// logUniform draws a number whose order of magnitude is uniform.
func logUniform(r *rand.Rand, low, high float64) float64 {
	return low * math.Pow(high/low, r.Float64())
}

// fewFeatures draws a number of features: at most 3, and fewer than the states.
func fewFeatures(r *rand.Rand, states int) int { return 1 + r.IntN(min(states-1, 3)) }

func normals(r *rand.Rand, rows, columns int) [][]float64 {
	return randomTable(rows, columns, r.NormFloat64)
}

func normalMatrix(r *rand.Rand, rows, columns int) *mat.Dense {
	return mat.NewDense(rows, columns, slices.Concat(normals(r, rows, columns)...))
}

// randomLaws returns rows of probabilities, none of which is 0.
func randomLaws(r *rand.Rand, rows, columns int) [][]float64 {
	laws := randomTable(rows, columns, func() float64 { return 0.1 + r.ExpFloat64() })
	for _, law := range laws {
		floats.Scale(1/floats.Norm(law, 1), law)
	}
	return laws
}

func randomTable(rows, columns int, draw func() float64) [][]float64 {
	table := make([][]float64, rows)
	for i := range table {
		for range columns {
			table[i] = append(table[i], draw())
		}
	}
	return table
}
