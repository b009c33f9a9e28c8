package tabulate

import (
	"math"
	"slices"

	"github.com/tdsde/tdsde/estimators"
	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/observable"
	"github.com/tdsde/tdsde/runner/internal/plan"
	"github.com/tdsde/tdsde/runner/tables"
)

type seriesKey struct {
	model model.Process
	test  int
}

func (r *Results) seriesKeys() []seriesKey {
	var keys []seriesKey
	for _, process := range r.Models {
		for test := range r.Tests {
			keys = append(keys, seriesKey{process, test})
		}
	}
	return keys
}

// A series holds the weak errors of one model on one test.
type series struct {
	*Results
	key      seriesKey
	expected float64
	points   []comparison // at the stable stepsizes, falling
}

func (r *Results) newSeries(key seriesKey, all []comparison) series {
	stable := slices.DeleteFunc(slices.Clone(all), func(p comparison) bool { return p.unstable })
	return series{r, key, r.expectedOrder(key), stable}
}

// paperOrder is the order that Theorem 3.3 claims. Even a rival has it.
const paperOrder = 1

// expectedOrder is 1 by Theorem 3.3. It is 2 where the first-order terms cancel, and ½ on the law's own scale.
func (r *Results) expectedOrder(key seriesKey) float64 {
	switch test := r.Tests[key.test]; {
	case test.Kind.Distributional():
		return 0.5
	case r.Radius > 0:
		return 1
	case test.Kind == observable.Variance:
		return 2
	case test.Polynomial && r.System.StationaryStart:
		return key.model.Model().WeakOrder
	}
	return 1
}

// A judgement is the verdict on a series from one source.
type judgement struct {
	verdict estimators.Verdict
	doubt   estimators.Doubt
	fit     *estimators.Fit // nil with too few resolved stepsizes
	moot    reason          // why its low order counts for nothing
	// fleeting says that a rival has the order on the fitted stepsizes, and is known to lose it below them.
	fleeting bool
}

func (j judgement) settled() bool { return j.verdict != estimators.Unresolved }

// vanishes reports whether the exact error is 0 at every stepsize where it is known.
func (s series) vanishes() bool {
	return slices.ContainsFunc(s.points, func(p comparison) bool { return p.exact.Vanishing }) &&
		!slices.ContainsFunc(s.points, func(p comparison) bool { return p.exact.Max > 0 || p.noExact.code == tables.ReasonRounding })
}

// judgeExact gives the verdict on the exact errors.
func (s series) judgeExact() judgement {
	var points []estimators.Point
	for _, p := range s.points {
		if p.exact.Max > 0 {
			points = append(points, estimators.Point{Alpha: p.alpha, Error: p.exact.Max})
		}
	}
	return s.judge(points)
}

// judgeSimulated gives the verdict on the simulated errors that are resolved.
func (s series) judgeSimulated() judgement {
	var points []estimators.Point
	for _, p := range s.points {
		if p.peak != nil && p.peak.Resolved() {
			points = append(points, p.peak.At(p.alpha))
		}
	}
	return s.judge(points)
}

func (s series) judge(points []estimators.Point) judgement {
	if s.vanishes() {
		return judgement{verdict: estimators.Vanishing}
	}
	fit, ok := estimators.FitOrder(points)
	if !ok {
		return judgement{verdict: estimators.Unresolved}
	}
	j := judgement{fit: &fit}
	j.verdict, j.doubt = fit.Judge(s.expected, s.refutableFrom[s.key.test]())
	if fit.High < s.expected-estimators.Slack && !s.irrefutable().none() {
		j.verdict, j.moot = estimators.Unresolved, s.irrefutable()
	}
	if j.verdict == estimators.Consistent && s.lastingError() > 0 {
		j.verdict, j.fleeting = estimators.Unresolved, true
	}
	return j
}

// irrefutable says why a low order counts for nothing at any stepsize, if it does.
func (s series) irrefutable() reason {
	ofLaw := s.Tests[s.key.test].Kind.Distributional()
	switch {
	case ofLaw && s.Radius > 0:
		return notComputed("no order is expected of the law of stopped paths, which lie within a step of the edge")
	case s.scheduleCountsSteps() && (ofLaw || s.key.model == model.SDE):
		return notComputed("no order is expected under a schedule that counts steps; give its time instead")
	}
	return reason{}
}

// scheduleCountsSteps reports whether the stepsize decays in a number of steps that does not grow as α falls.
func (r *Results) scheduleCountsSteps() bool {
	return !r.System.Schedule.Constant() && r.System.Schedule.Time == 0
}

// likelySizes returns the true weak errors as far as they can be told, and whether they are all exact.
// Otherwise they are what the expected order would make of the best-known one, within their own intervals.
// Where the fitted order is clearly lower, it takes the expected one's place.
// A cautious guess, for advice that must work, takes the best-known one to be as small as it may be.
func (s series) likelySizes(cautious bool) (sizes []float64, exact bool) {
	var best *comparison
	for i, p := range s.points {
		if p.peak != nil && (best == nil || p.peak.Low*best.peak.High > best.peak.Low*p.peak.High) {
			best = &s.points[i]
		}
	}
	order := s.expected
	if fit := s.judgeSimulated().fit; fit != nil && fit.High < order-estimators.Slack {
		order = fit.Order
	}
	sizes, exact = make([]float64, len(s.points)), true
	for i, p := range s.points {
		switch {
		case p.peak == nil:
		case !math.IsNaN(p.exact.Max):
			sizes[i] = p.exact.Max
		default:
			size := max(best.peak.Value-best.peak.Lift, best.peak.Low)
			if cautious {
				size = max(best.peak.Value/deepestDoubt, best.peak.Low)
			}
			line := size * math.Pow(p.alpha/best.alpha, order)
			sizes[i], exact = min(max(line, p.peak.Low), p.peak.High), false
		}
	}
	return sizes, exact
}

// grown returns the series as it is likely to be when its jobs have so many paths.
func (s series) grown(sizes []float64, paths func(*plan.Job) float64) series {
	s.points = slices.Clone(s.points)
	for i, p := range s.points {
		if len(p.sides) > 0 {
			s.points[i].peak = new(p.peak.Grown(sizes[i], 1/p.varianceWith(paths)))
		}
	}
	return s
}
