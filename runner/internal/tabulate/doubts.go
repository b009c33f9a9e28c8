package tabulate

import (
	"github.com/tdsde/tdsde/model/observable"
	"github.com/tdsde/tdsde/runner/internal/plan"
)

// An error bar is honest if the paths that carry the mean can be expected among those drawn. That one rule is
// estimators.Undrawn. What a path can do to a test is known from three sides. The first two give a law, which is put
// to the rule. The last gives only a skewness, which is held to the same limit by estimators.PathsToBeNormal.
//
//   - rare.go has the single outcomes, and how far each moves the test;
//   - runs.go has the runs of steps that multiply the error;
//   - shape.go has the shape of the sample itself.
//
// None of them looks at how far an estimate is from its exact value.

// doubts returns, by recorded step, why the problem itself would make the error bar of a test mislead.
func (s sample) doubts(test *observable.Test) []reason {
	if s.sums == nil || !s.process.Random() {
		return make([]reason, len(s.steps))
	}
	type question struct {
		job   *plan.Job
		test  *observable.Test
		paths int
	}
	key := question{s.job, test, s.paths()}
	if remembered, asked := s.knownDoubts.Load(key); asked {
		return remembered.([]reason)
	}
	doubts := s.rareRuns(test)
	if s.process.Discrete() {
		for step, why := range s.rareOutcomes(test, s.System.StationaryStart) {
			doubts[step] = doubts[step].or(why)
		}
	}
	if !s.awaitsSurvey() {
		s.knownDoubts.Store(key, doubts)
	}
	return doubts
}

// controlDoubts returns, by recorded step, why a control variate would mislead where the plain estimate does not. It
// subtracts the expected effect of every change of state, and is far off until some have been drawn.
func (s sample) controlDoubts(test *observable.Test) []reason {
	if s.sums == nil || !s.sums.Controlled() || !s.process.Discrete() || !s.System.StationaryStart {
		return make([]reason, len(s.steps))
	}
	return s.rareOutcomes(test, false)
}

func noErrorBar(code, format string, details ...any) reason {
	return because(code, "no error bar: "+format, details...)
}

// stationaryDoubt says why the error bar of a floor test's time average would mislead. The plan has seen to unstable moments.
func (s sample) stationaryDoubt(test *observable.Test) reason {
	found, _ := s.surveyed()
	why := s.afterTheSurvey(found.pathsNeeded(test, float64(averagedRelaxations*s.paths())))
	if s.process.Discrete() {
		why = why.or(s.hardlySampled(test, s.System.Stationary, s.averagedSteps(), s.System.StationaryStart))
	}
	return why
}
