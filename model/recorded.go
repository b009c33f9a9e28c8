package model

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// The limits of the steps at which a run is observed.
const (
	mostEvenSteps    = 90
	mostEvenEpisodes = 400
	// A chain that turns in a cycle makes the gap swing, most in the first few turns, and a turn takes about
	// a step for each state at most. So many steps are recorded in each doubling, for so many turns.
	perDoubling               = 4
	perDoublingFromFixedStart = 8
	turnsRecorded             = 4
	// turningCoordinates is for how many coordinates the steps of the greatest MeanTransient are recorded.
	turningCoordinates = 4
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
// early ones, the quarters of the run, an average's start, and those at which the MeanTransient is greatest.
func (s *System) RecordedSteps(last int) []int {
	steps := RecordedSteps(last)
	density := perDoubling
	switch {
	case s.ByEpisode:
		steps = evenSteps(last, mostEvenEpisodes)
	case !s.StationaryStart:
		steps = append(steps, turningPoints(s.MeanTransient(s.Base.Initial))...)
		density = perDoublingFromFixedStart
	}
	steps = append(steps, inEachDoubling(density, 0, max(2*density, turnsRecorded*s.N))...)
	quarters := Quarters(last)
	steps = append(steps, quarters[:]...)
	steps = append(steps, s.AverageStart(last))
	slices.Sort(steps)
	return slices.DeleteFunc(slices.Compact(steps), func(k int) bool { return k > last })
}

// inEachDoubling returns so many steps in each doubling of the distance from a first one, short of an end.
func inEachDoubling(count, first, end int) (steps []int) {
	for k := 1; first+k < end; {
		steps = append(steps, first+k)
		doubling := int(PowerOfTwoBelow(float64(k)))
		k += max(1, doubling/count)
	}
	return steps
}

// StepsForRunningMean adds to some recorded steps those that a mean over all the steps needs. They follow whatever
// decays from the run's start or an average's, and are all the steps while the chain forgets a fixed start.
func (s *System) StepsForRunningMean(recorded []int) []int {
	const density, mostUnmixed = 8, 1024
	last := slices.Max(recorded)
	steps := slices.Concat(recorded,
		inEachDoubling(density, 0, last), inEachDoubling(density, s.AverageStart(last), last))
	if !s.StationaryStart && !s.ByEpisode {
		unmixed := float64(turnsRecorded*s.N) + 2*s.Mixing().Scale
		for k := range min(last, int(min(unmixed, mostUnmixed))) {
			steps = append(steps, k)
		}
	}
	slices.Sort(steps)
	if steps = slices.Compact(steps); s.Phases() != 2 {
		return steps
	}
	// Over an odd number of steps, the trapezoid rule weighs each of two phases as often as it comes.
	for i, k := range steps[1:] {
		if (k-steps[i])%2 == 0 {
			steps = append(steps, k-1)
		}
	}
	slices.Sort(steps)
	return steps
}

// Phases returns the number of steps in which a mean may swing for ever: the chain's period from a fixed start, or 1.
func (s *System) Phases() int {
	if s.StationaryStart || s.ByEpisode {
		return 1
	}
	return s.Mixing().Period
}

// turningPoints is given a vector at each step. It returns the steps at which the coordinates that vary most
// are highest and lowest, unless that is where they end.
func turningPoints(transient [][]float64) (steps []int) {
	if len(transient) == 0 {
		return nil
	}
	type turns struct {
		spread float32 // rounding must not choose among equal coordinates
		steps  []int
	}
	coordinates := make([]turns, len(transient[0]))
	curve := make([]float64, len(transient))
	for i := range coordinates {
		for k, values := range transient {
			curve[k] = values[i]
		}
		low, high := floats.Min(curve), floats.Max(curve)
		spread := high - low
		coordinates[i].spread = float32(spread)
		for _, extreme := range []float64{low, high} {
			reaches := func(v float64) bool { return math.Abs(v-extreme) <= 1e-6*spread } // nor among equal peaks
			if end := curve[len(curve)-1]; math.Abs(extreme-end) > spread/100 {
				coordinates[i].steps = append(coordinates[i].steps, slices.IndexFunc(curve, reaches))
			}
		}
	}
	slices.SortStableFunc(coordinates, func(a, b turns) int { return cmp.Compare(b.spread, a.spread) })
	for _, c := range coordinates[:min(len(coordinates), turningCoordinates)] {
		steps = append(steps, c.steps...)
	}
	return steps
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
