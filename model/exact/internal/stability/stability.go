// Package stability decides whether the moments of a process stay bounded at a constant stepsize,
// and finds the first stepsize at which they do not.
//
// Begin with [Of], which tries the cheap tests first. exact.go has the tests that are exact, sufficient.go and
// contraction.go have conditions whose cost does not grow with the degree, and limit.go searches over stepsizes.
package stability

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tdsde/tdsde/model/exact/internal/discrete"
	"github.com/tdsde/tdsde/model/exact/internal/quota"
	"github.com/tdsde/tdsde/model/exact/internal/stationary"
	"github.com/tdsde/tdsde/model/internal/linalg"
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
	case t.status(degree-2) == Unstable: // instability spreads upwards
		return Unstable
	case t.explodes(degree):
		return Unstable
	case !t.affordsSolve(degree):
		return Undecided
	}
	return t.coneTest(degree, nil).status
}

func (t tester) affordsSolve(degree int) bool { return t.work.Affords(t.SolveCost(degree)) }

// followsMean reports whether the moments of a degree are stable whenever A is: those of
// a model with the drift F, unless they feel a noise that grows with e.
func (t tester) followsMean(degree int) bool {
	if t.Process.Discrete() || t.Process.CorrectsDrift() {
		return false
	}
	noiseGrows := t.Process.Random() && !t.Process.Model().Frozen
	return degree == 1 || !noiseGrows
}

// oddStatus has no cone to work with. It takes the status of the degrees on
// either side, and between those the powers of a step, where they are affordable.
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

// statusWithTrace is that on which two truncations agree, at an even degree.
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

// statusOfRareRuns is that of moments which the truncations find stable. Runs too rare for them to see may say no.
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

// explodes reports whether the recursion's moments grow a millionfold in each of three rounds of steps.
// So far past the limit, the stationary equation is too hard to solve.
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
			before := linalg.Largest(x)
			q.Step(x, x)
			after := linalg.Largest(x)
			floats.Scale(1/after, x)
			growth *= after / before
		}
		if !t.work.Spend(price) || !(growth > leastGrowth) {
			return false
		}
	}
	return true
}
