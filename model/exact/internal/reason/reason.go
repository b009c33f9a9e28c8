// Package reason says why an exact value is not known.
package reason

import (
	"fmt"
	"math"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/cost"
)

// A Reason says why a value is not known. Its zero value says that it is.
type Reason struct {
	Kind Kind
	// The details, where the kind has them.
	Process model.Process
	Degree  int
	Step    int
	Cost    float64
}

// A Kind is one cause of a missing value.
type Kind int

// The kinds of reason.
const (
	Known          Kind = iota
	NotPolynomial       // the test's moments do not close
	TooCostly           // over the budget
	TooLarge            // over the limit on memory
	Overflow            // past the range of a 64-bit number
	Unstable            // the moments grow without bound
	Unsettled           // whether they do could not be settled
	NotConverged        // an iteration did not reach rounding
	NotTruncated        // the moments with a trace do not converge as its degree grows
	RareRuns            // paths too rare for a truncated trace to reflect may move the value
	LostInRounding      // a gap is under the rounding of its two means
	FewDigits           // a variance or a skewness is near the rounding of the moments
	Overshoot           // the moments have come back from so far that their rounding there may be all that is left
	NoSpread            // a skewness without a variance
	NoNoise             // the model has no covariance that can be computed
)

// String gives the reason in words, with the way out if there is one.
func (r Reason) String() string {
	switch r.Kind {
	case NotPolynomial:
		return "a test with abs or sqrt has no exact value, nor has a probability or a law"
	case TooCostly:
		if r.Cost == 0 {
			return fmt.Sprintf("exact moments of degree %d took too long; raise budget, or set exact: true", r.Degree)
		}
		const month = 2.6e15 // in nanoseconds. Past this there is no point in waiting
		if r.Cost > month {
			return fmt.Sprintf("exact moments of degree %d would take months", r.Degree)
		}
		return fmt.Sprintf("exact moments of degree %d would take about %s; raise budget, or set exact: true",
			r.Degree, cost.Roughly(r.Cost))
	case TooLarge:
		return fmt.Sprintf("exact moments of degree %d would need more than 1 GiB of memory", r.Degree)
	case Overflow:
		if r.Step == 0 {
			return "the exact value is too large for a 64-bit number"
		}
		return fmt.Sprintf("the exact moments of %s overflow by step %d; use a stepsize below its stability limit",
			r.Process, r.Step)
	case Unstable:
		return fmt.Sprintf("the moments of degree %d of %s are unstable at this stepsize, "+
			"so there is no stationary value", r.Degree, r.Process)
	case Unsettled:
		return fmt.Sprintf("it could not be decided whether the moments of degree %d of %s are stable at this stepsize",
			r.Degree, r.Process)
	case NotConverged:
		return fmt.Sprintf("the equations of the moments of degree %d could not be solved to full precision",
			r.Degree)
	case NotTruncated:
		return fmt.Sprintf("with this trace, the exact moments of degree %d do not converge at this stepsize",
			r.Degree)
	case RareRuns:
		return "no exact value: rare paths make the trace so large that they can move this mean by any amount"
	case LostInRounding:
		return "the exact gap is lost in the rounding of the two means"
	case FewDigits:
		return "no exact value: the variance is 0, or so small beside the other moments " +
			"that it is lost in their rounding"
	case Overshoot:
		return "no exact value: the schedule begins so far above the stability limit that the moments " +
			"are lost in the rounding of their peak"
	case NoSpread:
		return fmt.Sprintf("%s has no variance here, and so no skewness", r.Process)
	case NoNoise:
		return fmt.Sprintf("the noise of %s cannot be computed for this problem", r.Process)
	case Known:
	}
	return ""
}

// OverBudget returns why the moments of a degree cannot be afforded, or the zero Reason if they can.
func OverBudget(degree int, price, budget float64) Reason {
	switch {
	case math.IsInf(price, 1):
		return Reason{Kind: TooLarge, Degree: degree}
	case price > budget:
		return Reason{Kind: TooCostly, Degree: degree, Cost: price}
	}
	return Reason{}
}
