package model

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// An Iterate says what the tests are applied to.
type Iterate int

// The iterates.
const (
	Last         Iterate = iota // θₖ
	Average                     // the mean of θ since the average began (Polyak and Juditsky, 1992)
	Extrapolated                // twice the average at α less that at 2α, on the same samples (Richardson)
)

// String returns the iterate's name in an experiment file.
func (i Iterate) String() string { return [...]string{"last", "average", "extrapolated"}[i] }

// Blend returns the weight in the iterate of each copy of the recursion. Copy c runs at 2ᶜα.
func (i Iterate) Blend() []float64 {
	if i == Extrapolated {
		return []float64{2, -1}
	}
	return []float64{1}
}

// Fastest returns the multiple of α at which the fastest copy of the recursion runs.
func (i Iterate) Fastest() float64 { return math.Ldexp(1, len(i.Blend())-1) }

// AverageStart returns the step k₀ at which the average of a run of last steps begins.
// The sum S is to be cleared there.
func (s *System) AverageStart(last int) int {
	const lift = 1 + 1e-13 // so that a product which is whole but for rounding is not rounded down
	return int(math.Floor(s.AverageFrom * float64(last) * lift))
}

// A Readout takes x to the iterate. x is some copies of Base.D coordinates, and these are their weights.
type Readout []float64

// Readout returns the map from x to the iterate at a step of a run of last steps, whose first stepsize is alpha.
func (s *System) Readout(alpha float64, step, last int) Readout {
	weights := make(Readout, s.D/s.Base.D)
	summed := step - s.AverageStart(last)
	if s.Iterate != Last && summed > 0 { // the last copy is the sum S
		weights[len(weights)-1] = 1 / (alpha * float64(summed))
	} else {
		copy(weights, s.Iterate.Blend())
	}
	return weights
}

// Apply returns the iterate at x.
func (r Readout) Apply(x []float64) []float64 {
	iterate := make([]float64, len(x)/len(r))
	for c, weight := range r {
		if weight != 0 {
			floats.AddScaled(iterate, weight, x[c*len(iterate):][:len(iterate)])
		}
	}
	return iterate
}

// Pullback turns a gradient with respect to the iterate into one with respect to x.
func (r Readout) Pullback(gradient []float64) []float64 {
	pulled := make([]float64, len(r)*len(gradient))
	for c, weight := range r {
		floats.ScaleTo(pulled[c*len(gradient):][:len(gradient)], weight, gradient)
	}
	return pulled
}

// wrap returns the update whose x holds all that the iterate needs.
func (i Iterate) wrap(u *Update) *Update {
	if i == Extrapolated {
		u = withSecondCopy(u)
	}
	return withSum(u, i.Blend())
}

// withSecondCopy appends a copy of the recursion that takes the same transitions at twice the stepsize.
func withSecondCopy(u *Update) *Update {
	both := widen(u, 2*u.Blocks)
	moved := func(parts []Part, scale float64) []Part {
		parts = slices.Clone(parts)
		for i := range parts {
			parts[i].Block += u.Blocks
			parts[i].Scale *= scale
		}
		return parts
	}
	for _, t := range u.Terms {
		t.Read, t.Write = moved(t.Read, 1), moved(t.Write, 2)
		both.Terms = append(both.Terms, t)
	}
	if u.Common != nil {
		both.Common.Slice(u.Blocks, both.Blocks, u.Blocks, both.Blocks).(*mat.Dense).Scale(2, u.Common)
	}
	return both
}

// withSum appends S ← S + α·Σ blend[c]·(copy c).
func withSum(u *Update, blend []float64) *Update {
	blocks := u.Blocks / len(blend)
	summed := widen(u, u.Blocks+blocks)
	for c, weight := range blend {
		for b := range blocks {
			summed.Common.Set(u.Blocks+b, c*blocks+b, weight)
		}
	}
	return summed
}

// widen returns the update with more blocks, which stay as they are.
func widen(u *Update, blocks int) *Update {
	wide := *u
	wide.Blocks = blocks
	wide.Terms = slices.Clone(u.Terms)
	wide.Common = mat.NewDense(blocks, blocks, nil)
	if u.Common != nil {
		wide.Common.Copy(u.Common)
	}
	return &wide
}
