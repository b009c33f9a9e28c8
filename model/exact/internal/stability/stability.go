// Package stability decides whether the moments of a process stay bounded at a constant stepsize, and finds the first
// stepsize at which they do not.
//
// The moments of the error e obey a linear recursion, or a linear ODE, that is triangular by degree. So it is enough to
// test the part that takes a degree to itself, in which the constants and the rewards have no part.
//
// Begin with [Of], which tries the cheap tests first. exact.go has the tests that are exact, sufficient.go and
// lyapunov.go have sufficient conditions whose cost does not grow with the degree, and limit.go searches over
// stepsizes.
package stability

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tdsde/tdsde/model/exact/internal/discrete"
	"github.com/tdsde/tdsde/model/exact/internal/quota"
	"github.com/tdsde/tdsde/model/exact/internal/stationary"
	"github.com/tdsde/tdsde/model/vec"
)

// A Status is what is known of some moments.
type Status int

// The statuses.
const (
	Undecided Status = iota
	Stable
	Unstable
)

// A tester tests some dynamics, as far as an allowance goes.
type tester struct {
	stationary.Dynamics
	work *quota.Allowance
}

// Of returns the status of the moments up to a degree.
func Of(p stationary.Dynamics, degree int, work *quota.Allowance) Status {
	return tester{p, work}.status(degree)
}

func (t tester) status(degree int) Status {
	switch {
	case degree < 1:
		return Stable
	case !t.System.Stable:
		return Unstable
	case t.followsMean(degree):
		return Stable
	case degree%2 == 1:
		return t.oddStatus(degree)
	case t.HasTrace():
		return t.statusWithTrace(degree)
	case !t.IsDefined():
		return Undecided
	case t.surelyStable(degree):
		return Stable
	case t.status(degree-2) == Unstable: // a moment bounds those of lower degrees
		return Unstable
	case t.explodes(degree):
		return Unstable
	case !t.affordsSolve(degree):
		return Undecided
	}
	return t.coneTest(degree, nil).status
}

func (t tester) affordsSolve(degree int) bool { return t.work.Affords(t.SolveCost(degree)) }

// followsMean reports whether the moments of a degree are stable whenever A is. That is so for a model with the drift
// −Ae, unless they depend on a noise that grows with e.
func (t tester) followsMean(degree int) bool {
	if t.Process.Discrete() || t.Process.CorrectsDrift() {
		return false
	}
	noiseGrows := t.Process.Random() && !t.Process.Model().Frozen
	return degree == 1 || !noiseGrows
}

// oddStatus is for an odd degree, to which coneTest does not apply. The degree is stable if the next is, and unstable
// if the one before is. Between those cases powerTest decides, where it is affordable.
func (t tester) oddStatus(degree int) Status {
	switch {
	case t.status(degree+1) == Stable:
		return Stable
	case t.HasTrace() || !t.IsDefined():
		return Undecided
	}
	if below := t.status(degree - 1); below != Stable {
		return below
	}
	return t.powerTest(degree)
}

// statusWithTrace is for an even degree with an eligibility trace, whose moments are truncated. It raises the
// truncation until two in a row agree on the status, and on the margin of coneTest to within marginAgreement.
func (t tester) statusWithTrace(degree int) Status {
	const marginAgreement = 0.01
	second := t
	t.TraceDegree, second.TraceDegree = 2, 4
	if !t.IsDefined() || !t.work.Affords(t.SolveCost(degree)+second.SolveCost(degree)) { // one alone settles nothing
		return Undecided
	}
	var coarse trial
	for ; t.TraceDegree <= discrete.HighestTraceDegree/2 && t.affordsSolve(degree); t.TraceDegree += 2 {
		fine := t.coneTest(degree, nil)
		marginsAgree := math.Abs(fine.margin-coarse.margin) <= marginAgreement*math.Abs(fine.margin)
		switch {
		case fine.status != coarse.status || !marginsAgree:
			coarse = fine
		case fine.status == Stable:
			return t.statusOfRareRuns(degree)
		default:
			return fine.status
		}
	}
	return Undecided
}

// statusOfRareRuns is for moments that the truncations find stable. Sequences of transitions too rare for them to
// reflect may still make the moments grow.
func (t tester) statusOfRareRuns(degree int) Status {
	switch rare := t.RareRuns(); {
	case !rare.Possible:
		return Stable
	case rare.Endless || !t.work.Spend(rare.Cost()):
		return Undecided
	case rare.Dominate(t.work.Context, degree):
		return Unstable
	}
	return Stable
}

// explodes reports whether the recursion's moments grow a millionfold in each of three rounds of steps. It is tried
// only where the updates outpace the mixing, since there the stationary equation is too hard to solve far past the
// limit.
func (t tester) explodes(degree int) bool {
	const rounds, steps, leastGrowth = 3, 100, 1e6
	numbers := 8*t.Counts.States*t.Moments(degree) + t.TableSize(degree)
	price := quota.IfFits(numbers, steps*t.Recursion.OperatorCost(discrete.Truncation{Degree: degree}, 1))
	if !t.OutpacesMixing(degree) || !t.work.Affords(rounds*price) {
		return false
	}
	q := t.Equation(degree)
	x := slices.Repeat(q.Monomials.Normal(), q.Transition.Sites())
	for range rounds {
		growth := 1.0
		for range steps {
			before := vec.Largest(x)
			q.Step(x, x)
			after := vec.Largest(x)
			floats.Scale(1/after, x)
			growth *= after / before
		}
		if !t.work.Spend(price) || !(growth > leastGrowth) {
			return false
		}
	}
	return true
}
