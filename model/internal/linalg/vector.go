package linalg

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// Negligible is the size under which a number may become 0. Arithmetic on what decays
// into the subnormal numbers is a hundred times slower.
const Negligible = 1e-280

// Table returns rows of zeros that share one array.
func Table(rows, width int) [][]float64 {
	numbers, table := make([]float64, rows*width), make([][]float64, rows)
	for i := range table {
		table[i] = slices.Clip(numbers[i*width:][:width])
	}
	return table
}

// AddScaled adds c·x to the start of dst. A short vector is not worth a call to assembly.
func AddScaled(dst []float64, c float64, x []float64) {
	dst = dst[:len(x)]
	if len(x) > 12 {
		floats.AddScaled(dst, c, x)
		return
	}
	for i, v := range x {
		dst[i] += float64(c * v)
	}
}

// AddCompensated adds change to sum, and keeps in lost what the rounding has left out (Kahan, 1965).
func AddCompensated(sum, lost, change []float64) {
	for i, c := range change {
		c += lost[i]
		rounded := sum[i] + c
		lost[i] = c - (rounded - sum[i])
		sum[i] = rounded
	}
}

// Flush sets to 0 the entries whose size is under a threshold.
func Flush(x []float64, threshold float64) {
	for i, v := range x {
		if math.Abs(v) < threshold {
			x[i] = 0
		}
	}
}
