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
	isProbability := s.Tests[test].Kind == observable.Probability
	var doubts, controlDoubts []reason.Reason
	if !isProbability {
		doubts, controlDoubts = s.doubts(s.Tests[test]), s.controlDoubts(s.Tests[test])
	}
	curve := make([]Measurement, len(s.Steps))
	for step := range curve {
		switch why := s.unusable(step); {
		case why.Given():
			curve[step] = missing(why)
		case isProbability:
			curve[step] = s.probability(step, test)
		default:
			curve[step] = s.moment(step, test, doubts[step], controlDoubts[step])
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

// moment measures a mean, a variance or a skewness, given what the problem says against its error bar and against its
// control variate.
func (s Sample) moment(step, i int, doubt, controlDoubt reason.Reason) Measurement {
	test := s.Tests[i]
	plain := s.Sums.PlainTest(step, i)
	kurtosis, pathsDiffer := s.kurtosis(test, step)

	estimate := s.Sums.Test(step, i)
	switch {
	case controlDoubt.Given() && !doubt.Given():
		estimate = plain
	case s.tooFewForControl(kurtosis):
		estimate.Stderr = max(estimate.Stderr, plain.Stderr)
	}
	if test.Kind == observable.Skewness && (math.IsNaN(estimate.Mean) || !pathsDiffer) {
		return missing(reason.New(tables.ReasonNotComputed,
			"the paths of %s do not differ here, and so show no skewness", s.Process))
	}

	m := s.measure(estimate)
	m.Doubt = m.Doubt.Or(doubt)
	if !m.Doubt.Given() && s.varies(step) {
		m.Doubt = s.shapeDoubt(test, plain, kurtosis, pathsDiffer)
	}
	return m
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
