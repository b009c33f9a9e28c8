package observe

import (
	"math"

	"github.com/tdsde/tdsde/estimators"
	"github.com/tdsde/tdsde/model/observable"
	"github.com/tdsde/tdsde/runner/internal/tabulate/internal/reason"
	"github.com/tdsde/tdsde/runner/tables"
)

// An Observation is what the paths of one process show over a run.
type Observation struct {
	Sample
	Curves [][]Measurement // by test, then recorded step; nil for a law
	spread float64         // the largest standard deviation of a coordinate
}

// Observe returns what the paths of each process show.
func (c *Cell) Observe(sums Sums) (all []Observation) {
	for _, process := range c.Processes {
		s := c.Sample(process, false, sums)
		o := Observation{Sample: s, Curves: make([][]Measurement, len(c.Tests)), spread: s.largestSpread()}
		for i, test := range c.Tests {
			if test.Kind != observable.Law {
				o.Curves[i] = s.curve(i)
			}
		}
		all = append(all, o)
	}
	return all
}

func (s Sample) largestSpread() (spread float64) {
	for step := range s.Steps {
		if s.unusable(step).Given() {
			break
		}
		for i := range s.System.Base.D {
			if variance := s.Sums.Covariance(step, i, i).Mean; variance > spread*spread {
				spread = math.Sqrt(variance)
			}
		}
	}
	return spread
}

// curve measures a test at each recorded step.
func (s Sample) curve(test int) []Measurement {
	measure := func(step int) Measurement { return s.probability(step, test) }
	if s.Tests[test].Kind != observable.Probability {
		measure = s.moments(test)
	}
	curve := make([]Measurement, len(s.Steps))
	for step := range curve {
		if why := s.unusable(step); why.Given() {
			curve[step] = missing(why)
		} else {
			curve[step] = measure(step)
		}
	}
	return curve
}

// probability has an interval that holds for any law, however few the events.
func (s Sample) probability(step, test int) Measurement {
	m := s.measure(s.Sums.Test(step, test))
	if !m.Doubt.Given() && s.varies(step) {
		m.Interval = estimators.Proportion(s.Sums.Count(step, test), s.Paths())
	}
	return m
}

// varies reports whether chance can have moved the paths by a recorded step.
func (s Sample) varies(step int) bool { return step > 0 && s.Process.Random() }

// moments returns a function that measures a mean, a variance or a skewness at a usable step.
func (s Sample) moments(i int) func(step int) Measurement {
	test := s.Tests[i]
	doubts, controlDoubts, shapes := s.doubts(test), s.controlDoubts(test), s.shapes(test)
	skipped := make([]skipping, len(s.Steps))
	if test.Running {
		skipped = s.skippings(i)
		s.runningShapes(i, shapes)
	}
	return func(step int) Measurement {
		estimate, plain := s.Sums.Test(step, i), s.Sums.PlainTest(step, i)
		switch {
		case controlDoubts[step].Given() && !doubts[step].Given():
			estimate = plain
		case s.tooFewForControl(shapes[step].kurtosis):
			estimate.Stderr = max(estimate.Stderr, plain.Stderr)
		}
		if test.Kind == observable.Skewness && (math.IsNaN(estimate.Mean) || !shapes[step].pathsDiffer) {
			return missing(reason.New(tables.ReasonNotComputed,
				"the paths of %s do not differ here, and so show no skewness", s.Process))
		}
		tooCoarse := skipped[step].widen(&estimate)

		m := s.measure(estimate)
		m.Doubt = m.Doubt.Or(doubts[step]).Or(tooCoarse)
		if !m.Doubt.Given() && s.varies(step) {
			m.Doubt = s.shapeDoubt(test, plain, shapes[step])
		}
		return m
	}
}

// Covariances returns a function that measures the covariance of the coordinates i and j at a recorded step.
func (s Sample) Covariances() func(step, i, j int) Measurement {
	doubts := s.doubts(squaredError(s.Variant))
	return func(step, i, j int) Measurement {
		if why := s.unusable(step); why.Given() {
			return missing(why)
		}
		m := s.measure(s.Sums.Covariance(step, i, j))
		m.Doubt = m.Doubt.Or(doubts[step])
		if !m.Doubt.Given() && s.varies(step) {
			m.Doubt = s.covarianceShapeDoubt(step, i, j)
		}
		return m
	}
}
