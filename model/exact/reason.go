package exact

import "github.com/tdsde/tdsde/model/exact/internal/reason"

// A Reason says why a value is not known, and String gives it in words. Its Kind is Known in the zero value.
// Its Process, Degree, Step and Cost are the details, where the kind has them.
type Reason = reason.Reason

// A Kind is one cause of a missing value.
type Kind = reason.Kind

// The kinds of reason.
const (
	Known          = reason.Known
	NotPolynomial  = reason.NotPolynomial  // the test's moments do not close
	TooCostly      = reason.TooCostly      // over the budget
	TooLarge       = reason.TooLarge       // over the limit on memory
	Overflow       = reason.Overflow       // past the range of a 64-bit number
	Unstable       = reason.Unstable       // the moments grow without bound
	Unsettled      = reason.Unsettled      // whether they do could not be settled
	NotConverged   = reason.NotConverged   // an iteration did not reach rounding
	NotTruncated   = reason.NotTruncated   // the moments with a trace do not converge as its degree grows
	RareRuns       = reason.RareRuns       // paths too rare for a truncated trace to reflect may move the value
	LostInRounding = reason.LostInRounding // a gap is under the rounding of its two means
	FewDigits      = reason.FewDigits      // a variance or a skewness is near the rounding of the moments
	Overshoot      = reason.Overshoot      // the moments are lost in the rounding of an earlier peak
	NoSpread       = reason.NoSpread       // a skewness without a variance
	NoNoise        = reason.NoNoise        // the model has no covariance that can be computed
)
