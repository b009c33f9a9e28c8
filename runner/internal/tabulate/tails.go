package tabulate

import (
	"errors"
	"math"

	"github.com/tdsde/tdsde/estimators"
	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/observable"
	"github.com/tdsde/tdsde/runner/tables"
)

// A sample's standard error is honest if the paths that carry the variance are among those drawn. This file and
// rare.go say where they are not. They go by the problem, and never by how far an estimate is from its exact value.

// doubts returns, by recorded step, why the error bar of a test's mean would mislead.
func (s sample) doubts(test *observable.Test) []reason {
	doubts := make([]reason, len(s.steps))
	if s.sums == nil || !s.process.Random() {
		return doubts
	}
	always := s.heavyTail(test)
	if always.none() && s.process.Discrete() {
		return s.rareOutcomes(test)
	}
	for step := 1; step < len(doubts); step++ {
		doubts[step] = always
	}
	return doubts
}

// heavyTail says so if paths too rare to be drawn carry a test's variance at any number of paths.
func (s sample) heavyTail(test *observable.Test) reason {
	if s.Radius > 0 {
		return reason{}
	}
	if errors.Is(s.System.NoNoise, model.ErrNoCovariance) {
		return reason{tables.ReasonNoErrorBar, "no error bar: the updates have an infinite variance"}
	}
	degree := 2 * test.Degree
	if degree > 0 && s.process.Discrete() && !s.System.Base.TraceHasMoment(float64(degree)) {
		return because(tables.ReasonNoErrorBar, "no error bar: the trace has no moment of degree %d", degree)
	}
	if degree > 0 && s.plan.UnstableMoments(s.process, degree) {
		return because(tables.ReasonNoErrorBar, "no error bar: the moments of degree %d of %s are unstable at this stepsize", degree, s.process)
	}
	return reason{}
}

// caution returns what holds for all of a process's values, simulated and exact alike.
func (r *Results) caution(process model.Process) string {
	if process.Discrete() && r.System.Base.TraceCanExplode() {
		return "the trace is unbounded, so this leaves out the ever rarer runs that dominate the true mean of a long run"
	}
	return ""
}

// skewedPower says so if a high power is too skewed for so few paths. Away from its
// zero, where its values spread by less than their mean, a power is not skewed.
func (s sample) skewedPower(test *observable.Test, e estimators.Estimate) reason {
	paths := s.paths()
	nearZero := e.Stderr*math.Sqrt(float64(paths)) > math.Abs(e.Mean+test.Offset)
	if !nearZero || effectiveSamples(paths, test.Degree) >= min(paths, fewestSamples) {
		return reason{}
	}
	return because(tables.ReasonNoErrorBar, "no error bar: a test of degree %d has too heavy a tail for so few paths", test.Degree)
}

// effectiveSamples discounts the paths for a test whose values are more skewed than
// an Agreement allows for. It goes by zᵖ for a normal z, whose skewness is about
// E z³ᵖ/(E z²ᵖ)^1.5 with p rounded up to even.
func effectiveSamples(paths, degree int) int {
	if degree <= 4 {
		return paths
	}
	p := degree + degree%2
	square := model.Normal.Moment(2 * p)
	excess := model.Normal.Moment(3*p) / (square * math.Sqrt(square)) / estimators.Skewness
	return max(2, int(float64(paths)/(excess*excess)))
}
