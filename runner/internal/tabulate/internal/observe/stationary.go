package observe

import (
	"math"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/observable"
	"github.com/tdsde/tdsde/runner/internal/job"
	"github.com/tdsde/tdsde/runner/internal/plan"
	"github.com/tdsde/tdsde/runner/internal/sim"
	"github.com/tdsde/tdsde/runner/internal/tabulate/internal/reason"
)

// samplesPerFloorPath is how many independent samples a time average is worth: one for each relaxation time.
const samplesPerFloorPath = job.WindowRelaxations

// Stationary measures the time average of a floor test on a floor's sample. The note is the doubt, or else a caution.
func (s Sample) Stationary(i int) (m Measurement, note string) {
	if why := s.notAveraged(i).Or(s.unusable(0)); why.Given() {
		return missing(why), why.Words
	}
	test := s.FloorTests[i]

	// The burn-in and the integrator leave a small bias, which the error bar takes in.
	estimate := s.Sums.Test(0, i)
	estimate.Stderr = math.Hypot(estimate.Stderr, sim.FloorBias*estimate.Mean)
	m = s.measure(estimate)
	if m.Doubt.Given() {
		return m, m.Doubt.Words
	}
	if why := s.stationaryDoubt(test); why.Given() { // the time average can then be off by any factor
		return missing(why), why.Words
	}
	m.Doubt = s.tooFewPaths(powerSkewness(test) / math.Sqrt(samplesPerFloorPath))
	if m.Doubt.Given() || s.Job.Survey != nil { // a survey stands in for the check of stability
		return m, m.Doubt.Words
	}
	return m, s.PlannedFloor(i).String()
}

// PlannedFloor returns the plan for a floor test, which is empty for a process that is not simulated.
func (s Sample) PlannedFloor(test int) plan.Floor {
	if floors := s.Floors[s.Process]; floors != nil {
		return floors[test]
	}
	return plan.Floor{}
}

// notAveraged says why no time average stands for the stationary value of a floor test.
func (s Sample) notAveraged(test int) reason.Reason {
	ofProcess, ofTest := s.NoFloorOf(s.Process), s.PlannedFloor(test)
	switch {
	case ofProcess.Absent():
		return reason.NotComputed(ofProcess.String())
	case test < len(s.Tests) && !s.isTimeAverage(s.Tests[test]):
		return reason.NotComputed("not estimated: the floor's paths show only the mean of a plain average")
	case !ofTest.Estimated():
		return reason.NotComputed(ofTest.String())
	}
	return reason.None
}

// isTimeAverage reports whether the long-run value of a test of the iterate is its time average on the last iterate.
func (c *Cell) isTimeAverage(test *observable.Test) bool {
	if c.System.Iterate == model.Average {
		return test.IsLinear()
	}
	return c.System.Iterate == model.Last
}

// stationaryDoubt says why the error bar of a time average would mislead. The plan has seen to unstable moments.
func (s Sample) stationaryDoubt(test *observable.Test) reason.Reason {
	found, _ := s.surveyed()
	independentSamples := float64(samplesPerFloorPath * s.Paths())
	why := s.rareRunsAfterSurvey(found.pathsNeeded(test, independentSamples))
	if s.Process.Discrete() {
		averagedSteps := math.Ceil(job.WindowRelaxations / (s.Alpha * s.System.DecayRate))
		why = why.Or(s.rareOutcome(test, s.System.Stationary, averagedSteps, s.System.StationaryStart))
	}
	return why
}
