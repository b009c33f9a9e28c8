package observe

import (
	"math"

	"github.com/tdsde/tdsde/estimators"
	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/runner/internal/plan"
	"github.com/tdsde/tdsde/runner/internal/sim"
	"github.com/tdsde/tdsde/runner/internal/tabulate/internal/reason"
	"github.com/tdsde/tdsde/runner/tables"
)

// Sums returns the total of a job's paths that count, or nil if there are none.
type Sums func(*plan.Job) *sim.Sums

// A Measurement is an estimate, less its test's offset, with its 95% interval.
type Measurement struct {
	estimators.Interval
	// Doubt says why the estimate is unknown, or why its error bar is not to be trusted.
	Doubt reason.Reason
}

// unknown is an estimate that becomes null in a table.
var unknown = estimators.Estimate{Mean: math.NaN(), Stderr: math.NaN()}

func missing(why reason.Reason) Measurement { return Measurement{unknown.Within(0), why} }

// Shown returns the measurement without an error bar that is doubted.
func (m Measurement) Shown() estimators.Interval {
	if m.Doubt.Given() {
		m.Stderr = math.NaN()
		m.Low, m.High = math.NaN(), math.NaN()
	}
	return m.Interval
}

// A Sample is the finished paths of one job.
type Sample struct {
	*Cell
	Process model.Process
	Job     *plan.Job // nil if the process has none
	Sums    *sim.Sums // nil if no path has finished

	noSums   reason.Reason
	critical float64 // the standard errors on each side of a 95% interval
}

// Sample returns a process's paths over the horizon, or those for its floor.
func (c *Cell) Sample(process model.Process, floor bool, sums Sums) Sample {
	s := Sample{Cell: c, Process: process, Job: c.Job(process, floor)}
	if s.Job != nil {
		s.Sums = sums(s.Job)
	}
	const code = tables.ReasonNotComputed
	switch {
	case s.Sums != nil:
		s.critical = estimators.Critical95(s.Sums.Paths)
	case c.LacksPaths(process):
		s.noSums = reason.New(code, "the budget covers no paths of %s at α = %.4g", process, c.Alpha)
	case c.Job(process, false) == nil:
		s.noSums = reason.New(code, "%s is not simulated (0 paths)", process)
	default:
		s.noSums = reason.New(code, "no path of %s has finished yet at α = %.4g", process, c.Alpha)
	}
	return s
}

// Paths returns how many there are.
func (s Sample) Paths() int {
	if s.Sums == nil {
		return 0
	}
	return s.Sums.Paths
}

// unusable says why nothing can be measured at a step.
// Once any path has diverged, an average over the survivors would be wrong.
func (s Sample) unusable(step int) reason.Reason {
	if s.Sums == nil {
		return s.noSums
	}
	if diverged := s.Sums.Diverged(step); diverged > 0 {
		return reason.New(tables.ReasonNoErrorBar, "%d of %d paths of %s diverged", diverged, s.Paths(), s.Process)
	}
	return reason.None
}

// measure gives an estimate its interval, or says why it has none.
func (s Sample) measure(e estimators.Estimate) Measurement {
	m := Measurement{Interval: e.Within(s.critical)}
	switch {
	case e.Known():
	case s.Paths() == 1:
		m.Doubt = reason.New(tables.ReasonNoErrorBar, "one path gives no standard error")
	default:
		m.Doubt = reason.New(tables.ReasonNoErrorBar,
			"the test overflows, or is not a number, on some paths of %s", s.Process)
	}
	return m
}

// MeanError returns the mean of θ − θ* at a recorded step.
func (s Sample) MeanError(step int) []float64 {
	mean := make([]float64, s.System.Base.D)
	for i := range mean {
		mean[i], _, _ = s.Sums.Coordinate(step, i)
	}
	return mean
}

// Law returns the histogram of a law at a recorded step, or why there is none.
func (s Sample) Law(step, test int) (estimators.Histogram, reason.Reason) {
	if why := s.unusable(step); why.Given() {
		return estimators.Histogram{}, why
	}
	histogram, ok := s.Sums.Law(step, test)
	if !ok {
		return histogram, reason.New(tables.ReasonNoErrorBar, "the test is not a number on some paths of %s", s.Process)
	}
	return histogram, reason.None
}

// Distance returns the Kolmogorov distance between the laws of two samples at a recorded step.
func Distance(a, b Sample, step, test int) (estimators.Distance, reason.Reason) {
	var laws [2]estimators.Law
	for i, s := range []Sample{a, b} {
		histogram, why := s.Law(step, test)
		if why.Given() {
			return estimators.Distance{Estimate: unknown}, why
		}
		laws[i].CDF = histogram.CDF()
		if s.Process.Random() {
			laws[i].Samples = s.Paths()
		}
	}
	return estimators.Kolmogorov(laws[0], laws[1]), reason.None
}
