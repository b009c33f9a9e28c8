package observe

import (
	"github.com/tdsde/tdsde/model/observable"
	"github.com/tdsde/tdsde/runner/experiment"
	"github.com/tdsde/tdsde/runner/internal/plan"
	"github.com/tdsde/tdsde/runner/internal/tabulate/internal/reason"
	"github.com/tdsde/tdsde/runner/tables"
)

// An error bar is honest if the paths that carry the mean can be expected among those drawn. That one rule is
// estimators.Undrawn. Three sources say how far a path can move a test. The first two give a distribution, to which
// the rule is applied. The last gives only a skewness, which is held to the same limit by estimators.PathsToBeNormal.
//
//   - outcomes.go has the single outcomes, and how far each moves the test;
//   - runs.go has the runs of steps that multiply the error, which survey.go searches for;
//   - shape.go has the shape of the sample itself.

// doubts returns, by recorded step, why the problem itself would make the error bar of a test mislead.
func (s Sample) doubts(test *observable.Test) []reason.Reason {
	if s.Sums == nil || !s.Process.Random() {
		return make([]reason.Reason, len(s.Steps))
	}
	type question struct {
		job   *plan.Job
		test  *observable.Test
		paths int
	}
	key := question{s.Job, test, s.Paths()}
	if remembered, asked := s.knownDoubts.Load(key); asked {
		return remembered.([]reason.Reason)
	}
	doubts := s.rareRuns(test)
	if s.Process.Discrete() {
		for step, why := range s.rareOutcomes(test, s.System.StationaryStart) {
			doubts[step] = doubts[step].Or(why)
		}
	}
	if test.Running {
		s.doubtPhases(doubts)
	}
	if _, done := s.surveyed(); done || s.Job.Survey == nil {
		s.knownDoubts.Store(key, doubts)
	}
	return doubts
}

// controlDoubts returns, by recorded step, why a control variate would mislead where the plain estimate does not. It
// subtracts the expected effect of every change of state, and is far off until some have been drawn.
// From a fixed start the plain estimate has the same doubt.
func (s Sample) controlDoubts(test *observable.Test) []reason.Reason {
	controlled := s.Sums != nil && s.Sums.Controlled()
	if controlled && s.Process.Discrete() && s.System.StationaryStart {
		return s.rareOutcomes(test, false)
	}
	return make([]reason.Reason, len(s.Steps))
}

func noErrorBar(code, format string, details ...any) reason.Reason {
	return reason.New(code, "no error bar: "+format, details...)
}

// needsMorePaths is the doubt of a mean that so many paths would carry, which may be more than any run can have.
func (s Sample) needsMorePaths(needed float64) reason.Reason {
	if needed > experiment.MaxPaths {
		return noErrorBar(tables.ReasonNoErrorBar,
			"rare paths of %s, on which the error is far larger, carry this mean", s.Process)
	}
	return noErrorBar(tables.ReasonRareOutcome,
		"too few of the paths carry this value; it would take some %s paths", reason.Paths(needed))
}
