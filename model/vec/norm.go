package vec

import "math"

// Largest returns ‖x‖∞, or NaN if x holds one.
func Largest(x []float64) (norm float64) {
	for _, v := range x {
		if size := math.Abs(v); size > norm || math.IsNaN(size) {
			norm = size
		}
	}
	return norm
}
