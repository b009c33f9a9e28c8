// Package numeric holds the tolerances, and the few functions of plain vectors, that the parts of the theory share.
package numeric

import (
	"errors"
	"math"
	"slices"
)

// The tolerances.
const (
	// Epsilon is the spacing of the float64 numbers at 1.
	Epsilon = 0x1p-52
	// Rounding is the relative error that a short sum is taken to have.
	Rounding = 32 * Epsilon
	// SameTolerance is the relative difference under which two computed quantities are the same.
	SameTolerance = 1e-10
	// RankTolerance is the relative singular value under which features count as
	// dependent. A has their condition number squared, so nothing below it can be solved for.
	RankTolerance = 1e-7
)

// ErrSingular reports equations that have a solution, but none that float64 can find.
var ErrSingular = errors.New("the problem is singular to rounding; " +
	"remove nearly dependent features or nearly impossible transitions")

// Finite reports whether none of the values is infinite or NaN.
func Finite(values ...float64) bool {
	for _, v := range values {
		if math.IsNaN(v) || math.IsInf(v, 0) {
			return false
		}
	}
	return true
}

// Ones returns a vector of n ones.
func Ones(n int) []float64 { return slices.Repeat([]float64{1}, n) }

// NaNs returns a vector of n values that are not known.
func NaNs(n int) []float64 { return slices.Repeat([]float64{math.NaN()}, n) }

// Homogeneous returns x = (1, e), on which an affine map of e is linear.
func Homogeneous(e []float64) []float64 { return append([]float64{1}, e...) }
