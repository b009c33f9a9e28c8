package verdict

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tdsde/tdsde/estimators"
	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/observable"
)

// The orders that the SDE is held to.
const (
	PaperOrder    = 1   // Theorem 3.3. Even a rival has it
	VarianceOrder = 2   // a variance is itself of order α, and only the right noise gets that term right
	LawOrder      = 0.5 // on the law's own scale, which is √α
)

// LeastOrder returns the lowest measured order that passes for an expected one.
func LeastOrder(expected float64) float64 { return expected - estimators.Slack }

// An Expectation is an order, and the guards on a verdict about it.
type Expectation struct {
	Order float64
	// RefutableFrom returns the stepsize from which down a low order counts. It is called only if there is a fit.
	RefutableFrom func() float64
	// Exemption says why a low order counts at no stepsize. It is empty where one does.
	Exemption string
	// LowerOrderTerm returns the size of a term of the error that is known to be of a lower order, or 0. It may be nil.
	LowerOrderTerm func() float64
}

// A Question asks for the weak order of one model on one test.
type Question struct {
	System  *model.System
	Horizon float64 // 0 where the run's length is a number of steps
	Radius  float64 // at which paths are stopped, or 0
	Model   model.Process
	Test    *observable.Test

	// PredictedVariance returns the test's variance over α under a model, to first order, at each of Steps, or nil if
	// that is not known. exact.PredictVariances gives it. It is called only for a rival that is about to pass.
	// If it is nil, a rival can pass on the strength of the stepsizes at hand.
	PredictedVariance func(model.Process) []float64
	Steps             []int // the recorded steps at the smallest stepsize
}

// Expectation returns what the theory expects.
func (q Question) Expectation() Expectation {
	return Expectation{
		Order:          q.Order(),
		RefutableFrom:  q.RefutableFrom,
		Exemption:      q.exemption(),
		LowerOrderTerm: q.varianceMismatch,
	}
}

// Order returns the expected order alone. It needs only System, Radius, Model and Test.
func (q Question) Order() float64 {
	switch {
	case q.Test.Kind.Distributional():
		return LawOrder
	case q.Radius > 0:
		return PaperOrder
	case q.Test.Kind == observable.Variance:
		return VarianceOrder
	case q.Test.Polynomial && q.System.StationaryStart:
		return q.Model.Model().WeakOrder
	}
	return PaperOrder
}

func (q Question) exemption() string {
	ofLaw := q.Test.Kind.Distributional()
	switch {
	case ofLaw && q.Radius > 0:
		return "no order is expected of the law of stopped paths, which lie within a step of the edge"
	case CountsSteps(q.System.Schedule) && (ofLaw || q.Model == model.SDE):
		return "no order is expected under a schedule that counts steps; give its time instead"
	}
	return ""
}

// CountsSteps reports whether the stepsize decays in a number of steps that does not grow as α falls.
// The run's time then shrinks with α, and so does the error of any model.
func CountsSteps(schedule model.Schedule) bool { return !schedule.Constant() && schedule.Time == 0 }

const (
	// sameVariance is the relative difference under which two predicted variances are equal but for rounding.
	sameVariance = 1e-9
	// normalsApart is the Kolmogorov distance between two normal laws, over a small relative difference of their
	// variances: φ(1)/2.
	normalsApart = 0.121
)

// varianceMismatch returns the term that the wrong noise adds to a rival's weak error: over α for a variance, and as it
// is for a law. It is 0 for any other question, and where there is no such term or none is known.
//
// A rival whose noise is nearly the SDE's can have the SDE's order on a grid, and a lower one far below it. The theory
// says whether it will: to first order its variance is α times a known curve, and so is the SDE's.
func (q Question) varianceMismatch() float64 {
	seesNoise := q.Test.Kind == observable.Variance || q.Test.Kind == observable.Law
	if !seesNoise || !CanRuleOut(q.Model, q.Order()) || q.PredictedVariance == nil {
		return 0
	}
	ofSDE, ofRival := q.PredictedVariance(model.SDE), q.PredictedVariance(q.Model)
	if ofSDE == nil || ofRival == nil {
		return 0
	}
	rounding := sameVariance * floats.Norm(ofSDE, math.Inf(1))
	first, _ := slices.BinarySearch(q.Steps, q.Test.FirstStep(slices.Max(q.Steps)))
	largest := 0.0
	for i := first; i < len(ofSDE); i++ {
		gap := math.Abs(ofSDE[i] - ofRival[i])
		if !(gap > rounding) {
			continue
		}
		if q.Test.Kind == observable.Law {
			gap = normalsApart * gap / max(ofSDE[i], ofRival[i])
		}
		largest = max(largest, gap)
	}
	return largest
}
