package estimators

import "math"

// A Verdict says whether a measured order agrees with an expected one.
type Verdict string

// The verdicts.
const (
	Consistent   Verdict = "consistent"
	Inconsistent Verdict = "inconsistent"
	Unresolved   Verdict = "unresolved"
	Vanishing    Verdict = "vanishing" // the error is 0, so it has no order
)

// A Doubt is why a fit gives no verdict.
type Doubt int

// The doubts.
const (
	NoDoubt Doubt = iota
	Noisy         // the points are not precise enough; only this one is helped by more samples
	Coarse        // the stepsizes are too large for a low slope to mean anything
	Bending       // the local slopes have not settled
)

// Judge is the rule for every order. It tests the claim that the error is at most a constant times
// α^expected, with which a higher order agrees.
//
// A true claim can show a low slope: where α is too large for the leading term to lead, and at any α where
// two terms happen to cancel. So a refutation needs a fit that reaches down to refutableFrom, and local
// slopes that have settled on a lower order.
func (f Fit) Judge(expected, refutableFrom float64) (Verdict, Doubt) {
	least := expected - Slack
	last, margin := f.lastSlope()
	switch {
	case f.Low >= least && last+margin >= least:
		return Consistent, NoDoubt
	case f.Low >= least:
		return Unresolved, Bending
	case f.Order >= least:
		return Unresolved, Noisy
	case f.Points[0].Alpha > refutableFrom && f.High < least:
		return Unresolved, Coarse
	case !f.settled():
		return Unresolved, Bending
	}

	stillToRise := bendsToCome * max(f.bend(0), 0) // what the slope may yet gain below the grid
	switch {
	case last-margin+stillToRise >= least:
		return Unresolved, Bending
	case f.High >= least || last+margin+stillToRise >= least:
		return Unresolved, Noisy
	default:
		return Inconsistent, NoDoubt
	}
}

// settled reports whether the last three local slopes are alike. Two can be so by chance, on either side
// of the dip that cancelling terms make. The earlier bend may be twice the later, as it is when slopes converge.
func (f Fit) settled() bool {
	if len(f.Points) < PointsToRefute {
		return false
	}
	return math.Abs(f.bend(0)) <= settledBend && math.Abs(f.bend(1)) <= 2*settledBend
}
