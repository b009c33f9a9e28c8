package model

import (
	"math"
	"slices"
)

// RecordedSteps returns the steps at which a run of last steps is observed: 0,
// the powers of two, about 64 evenly spaced ones, and the last. The spacing is a
// power of two, so that few distinct gaps occur and halving α keeps the times.
func RecordedSteps(last int) []int {
	stride := 1
	steps := []int{0}
	for ; last/stride > 90; stride *= 2 {
		steps = append(steps, stride)
	}
	for k := stride; k < last; k += stride {
		steps = append(steps, k)
	}
	return slices.Compact(append(steps, last))
}

// PowerOfTwoBelow returns the largest power of two that is at most x.
func PowerOfTwoBelow(x float64) float64 {
	_, exponent := math.Frexp(x)
	return math.Ldexp(1, exponent-1)
}

// A Mesh lays the integrator's steps between the recorded ones. Substeps[i]
// equal Strang steps (half a step of exact drift, a kick √(αh)·B(x)z, half a step
// of drift) lead from Steps[i] to Steps[i+1].
type Mesh struct {
	Steps, Substeps []int
}

// NewMesh returns the mesh whose integrator steps are at most stride·α long.
func NewMesh(steps []int, stride float64) Mesh {
	m := Mesh{Steps: steps, Substeps: make([]int, len(steps)-1)}
	for i := range m.Substeps {
		m.Substeps[i] = max(1, int(math.Ceil(float64(steps[i+1]-steps[i])/stride)))
	}
	return m
}

// Length returns the number of integrator steps in a path.
func (m Mesh) Length() int {
	total := 0
	for _, n := range m.Substeps {
		total += n
	}
	return total
}
