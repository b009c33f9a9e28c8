package model

import (
	"math"
	"slices"
)

// The limits of the steps at which a run is observed.
const (
	mostEvenSteps    = 90
	mostEvenEpisodes = 400
	// A chain that turns in a cycle makes the gap swing, most in the first few turns, and a turn takes about
	// a step for each state at most. So many steps are recorded in each doubling, for so many turns.
	perDoubling, perDoublingFromFixedStart, turnsRecorded = 4, 8, 4
)

// RecordedSteps returns the plainest steps at which to observe a run of last steps: 0,
// the powers of two, about 64 evenly spaced ones, and the last. The spacing is a
// power of two, so that few distinct gaps occur and halving α keeps the times.
func RecordedSteps(last int) []int { return evenSteps(last, mostEvenSteps) }

// NextEvenStep returns the first of the evenly spaced RecordedSteps that comes after a step, or else the last.
func NextEvenStep(step, last int) int {
	stride := evenStride(last, mostEvenSteps)
	return min(step-step%stride+stride, last)
}

func evenStride(last, most int) int {
	stride := 1
	for last/stride > most {
		stride *= 2
	}
	return stride
}

func evenSteps(last, most int) []int {
	steps, stride := []int{0}, evenStride(last, most)
	for k := 1; k < stride; k *= 2 {
		steps = append(steps, k)
	}
	for k := stride; k < last; k += stride {
		steps = append(steps, k)
	}
	return slices.Compact(append(steps, last))
}

// RecordedSteps returns the steps at which a run of the system is observed. To the plain ones it adds
// early ones, the quarters of the run, an average's start, and those at which the start's pull is greatest.
func (s *System) RecordedSteps(last int) []int {
	steps, density := RecordedSteps(last), perDoubling
	switch {
	case s.ByEpisode:
		steps = evenSteps(last, mostEvenEpisodes)
	case !s.StationaryStart:
		steps, density = append(steps, turningPoints(s.StartPull(s.Base.Initial))...), perDoublingFromFixedStart
	}
	for k := 1; k < max(2*density, turnsRecorded*s.N); k += max(1, int(PowerOfTwoBelow(float64(k)))/density) {
		steps = append(steps, k)
	}
	quarters := Quarters(last)
	steps = append(append(steps, quarters[:]...), s.AverageStart(last))
	slices.Sort(steps)
	return slices.DeleteFunc(slices.Compact(steps), func(k int) bool { return k > last })
}

// Quarters returns the first steps at or after a quarter, a half, three quarters and all of a run.
func Quarters(last int) [4]int {
	return [4]int{(last + 3) / 4, (last + 1) / 2, last - last/4, last}
}

// PowerOfTwoBelow returns the largest power of two that is at most x.
func PowerOfTwoBelow(x float64) float64 {
	_, exponent := math.Frexp(x)
	return math.Ldexp(1, exponent-1)
}

// A Mesh lays the integrator's pieces between the recorded steps: Pieces[i] equal ones lead from Steps[i] to Steps[i+1].
type Mesh struct {
	Steps, Pieces []int
}

// NewMesh returns the mesh whose pieces are at most stride steps long.
func NewMesh(steps []int, stride float64) Mesh {
	m := Mesh{Steps: steps, Pieces: make([]int, len(steps)-1)}
	for i := range m.Pieces {
		m.Pieces[i] = max(1, int(math.Ceil(float64(steps[i+1]-steps[i])/stride)))
	}
	return m
}

// Length returns the number of pieces in a path.
func (m Mesh) Length() int {
	total := 0
	for _, n := range m.Pieces {
		total += n
	}
	return total
}
