package sim

import (
	"math"
	"slices"

	"github.com/tdsde/tdsde/estimators"
	"github.com/tdsde/tdsde/model/observable"
)

// harmfulControl is how many times the plain estimate's error the controlled one's may be, and still be reported.
const harmfulControl = 1.25

// FloorBias is the most by which the burn-in and the integrator should bias a floor, as a share of it.
const FloorBias = 0.002

func unknown() estimators.Estimate { return estimators.Estimate{Mean: math.NaN(), Stderr: math.NaN()} }

// Test estimates a test of the iterate: the mean of φ − Offset, a variance, a skewness or a
// probability, and for law(X) the mean of X − Offset. It is NaN once a path has diverged.
//
// Control variates can do harm: where α is large for the chain's mixing, where most
// paths have stopped, or at a kink of φ. The plain estimate, which is just as
// unbiased, is given where it is clearly the better one. A plain error of zero is no
// evidence of that: it may only mean that a rare outcome has not been seen.
func (s *Sums) Test(step, test int) estimators.Estimate {
	plain := s.version(step, test, 0)
	if !s.controlled || s.Stopped(step) == s.Paths {
		return plain
	}
	controlled := s.version(step, test, 1)
	doesHarm := plain.Stderr > 0 && plain.Stderr < controlled.Stderr/harmfulControl
	if doesHarm || math.IsNaN(controlled.Stderr) {
		return plain
	}
	return controlled
}

// PlainTest is Test without the control variate.
func (s *Sums) PlainTest(step, test int) estimators.Estimate { return s.version(step, test, 0) }

func (s *Sums) version(step, test, version int) estimators.Estimate {
	switch {
	case s.diverged[step] > 0 || s.floor && s.kinds[test] == observable.Law:
		return unknown()
	case s.kinds[test] == observable.Skewness:
		return s.shapeOf(step, test).Skewness(s.Paths)
	case s.kinds[test] != observable.Variance:
		e := s.meansOf(step, test)[version].Estimate(s.Paths)
		if s.deterministic && !math.IsNaN(e.Mean) {
			e.Stderr = 0
		}
		return e
	case s.deterministic:
		return estimators.Estimate{}
	case s.floor:
		return s.pairsOf(step, test)[version].PooledVariance(s.Paths)
	}
	e := s.pairsOf(step, test)[version].Covariance(s.Paths)
	if version == 1 {
		e.Mean += *s.knownOf(step, test)
	}
	return e
}

// Count returns on how many paths the comparison of a probability holds.
func (s *Sums) Count(step, test int) int {
	return int(math.Round(s.meansOf(step, test)[0].Mean * float64(s.Paths)))
}

// Law returns the counts of X − Offset for a test law(X), which must not be changed. It reports false
// at a step that is not a quarter of the run, and if some path has diverged or has no value of X.
func (s *Sums) Law(step, test int) (estimators.Histogram, bool) {
	law := s.lawOf(step, test)
	if law == nil || law.Total() != int64(s.Paths) {
		return estimators.Histogram{}, false
	}
	return *law, true
}

// Controlled reports whether the paths had control variates.
func (s *Sums) Controlled() bool { return s.controlled }

// Covariance estimates the covariance of the coordinates i ≤ j, counted from 0. It
// is NaN where it was not recorded: off the diagonal above D = 16.
func (s *Sums) Covariance(step, i, j int) estimators.Estimate {
	switch {
	case s.diverged[step] > 0 || !s.hasEntry(i, j):
		return unknown()
	case s.deterministic:
		return estimators.Estimate{}
	}
	return s.coordinatePair(step, i, j).Covariance(s.Paths)
}

// Coordinate returns the sample's mean, variance and kurtosis of one coordinate of the error. The
// kurtosis is 0 if the paths do not differ. It needs the covariance to have been recorded.
func (s *Sums) Coordinate(step, i int) (mean, variance, kurtosis float64) {
	p, paths := s.coordinatePair(step, i, i), float64(s.Paths)
	if p.X.Squares > 0 {
		kurtosis = paths * p.XXYY / p.X.Squares / p.X.Squares
	}
	return p.X.Mean, p.X.Squares / paths, kurtosis
}

// Stopped returns how many paths have left the ball by the step.
func (s *Sums) Stopped(step int) int { return int(s.stopped[step]) }

// Diverged returns how many paths had a coordinate past 1e100 times the problem's size, or not finite, at
// the step or an earlier recorded one.
func (s *Sums) Diverged(step int) int { return int(s.diverged[step]) }

// KeptPaths returns how many paths were kept: the first ones of the range.
func (s *Sums) KeptPaths() int { return len(s.kept) / (s.steps * s.dimension) }

// Kept returns the iterate's error on a kept path, or nil once it has diverged.
func (s *Sums) Kept(path, step int) []float64 {
	e := s.position(path, step)
	if !math.IsNaN(e[0]) {
		return slices.Clone(e)
	}
	return nil
}
