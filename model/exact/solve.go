package exact

import (
	"cmp"
	"context"
	"math"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/observable"
)

// A Request asks for the moments of the recursion and some models at one stepsize.
type Request struct {
	System *model.System
	Alpha  float64 // the first, under a schedule
	Steps  []int   // the recorded steps or episodes, increasing
	Tests  []*observable.Test
	Models []model.Process
	// Budget is in nanoseconds. Tests whose degree costs more are skipped, with a reason.
	Budget float64
}

// A Solution holds one entry per test, by process or model.
type Solution struct {
	Means  map[model.Process][]Curve
	Errors map[model.Process][]WeakError
	// Spent is what it cost. That is more than SolveCost if a trace had to be followed further than usual.
	Spent float64
}

// Of returns the part of the solution that is about one test.
func (s *Solution) Of(test int) *Solution {
	part := &Solution{Means: map[model.Process][]Curve{}, Errors: map[model.Process][]WeakError{}}
	for process, curves := range s.Means {
		part.Means[process] = curves[test:][:1]
	}
	for process, errors := range s.Errors {
		part.Errors[process] = errors[test:][:1]
	}
	return part
}

// A Curve is the value of a test at each recorded step.
type Curve struct {
	Values []float64
	Reason Reason // of any NaN
}

// A WeakError is the largest |the recursion's value − a model's| over all steps from the
// test's FirstStep on, recorded or not.
type WeakError struct {
	Max  float64
	Step int
	// Vanishing reports that there is no error: none above a Bound that is far too small to hide
	// one of second order in α. Max is then 0.
	Vanishing bool
	// Bound estimates the rounding error of Max, with room to spare. Under it Max is not given.
	Bound  float64
	Reason Reason // why Max is NaN
}

// Solve computes the request. Past the chain's mixing, its time does not grow with the steps
// unless there is a schedule or the moments are many. It fails only if ctx ends.
func Solve(ctx context.Context, r Request) (*Solution, error) {
	return solve(ctx, wholeFrame(r.System), r)
}

// SolveCost estimates the time of Solve. With a Budget of 0 or +Inf it counts
// every polynomial test, and otherwise those that fit.
func SolveCost(r Request) float64 {
	f, total := wholeFrame(r.System), 0.0
	for _, degree := range Degrees(r.Tests) {
		if price := f.solveCost(r, degree); r.Budget == 0 || price <= r.Budget {
			total += price
		}
	}
	return total
}

func (r Request) last() int { return r.Steps[len(r.Steps)-1] }

// run returns the request's steps, of which so many are looked at.
func (r Request) run(visits float64) run {
	return run{alpha: r.Alpha, schedule: r.System.Schedule, last: r.last(), visits: visits}
}

// OfDegree returns the request for its polynomial tests of one degree.
func (r Request) OfDegree(degree int) Request {
	all := r.Tests
	r.Tests = nil
	for _, place := range OfDegree(all, degree) {
		r.Tests = append(r.Tests, all[place])
	}
	return r
}

// solve takes each degree on its own, so that the bits of a value do not depend on the other tests.
func solve(ctx context.Context, f *frame, r Request) (*Solution, error) {
	s := &Solution{Means: map[model.Process][]Curve{}, Errors: map[model.Process][]WeakError{}}
	for _, process := range append([]model.Process{model.TD}, r.Models...) {
		s.Means[process] = make([]Curve, len(r.Tests))
		if process != model.TD {
			s.Errors[process] = make([]WeakError, len(r.Tests))
		}
	}
	for place := range r.Tests {
		s.omit(r, place, Reason{Kind: NotPolynomial})
	}
	for _, degree := range Degrees(r.Tests) {
		places := OfDegree(r.Tests, degree)
		part := r.OfDegree(degree)
		part.Models = f.computable(r.Models)
		work := newAllowance(ctx, r.Budget)
		c, reason := compareToRounding(ctx, f, part, degree, work)
		s.Spent += work.spent
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		for i, place := range places {
			s.omit(r, place, reason)
			if reason.Kind == Known {
				c.report(s, i, place)
			}
		}
	}
	return s, ctx.Err()
}

// omit marks a test as unknown for a reason, or else as one whose models have no noise.
func (s *Solution) omit(r Request, place int, why Reason) {
	for process, curves := range s.Means {
		reason := cmp.Or(why, Reason{Kind: NoNoise, Process: process})
		curves[place] = Curve{Values: unknowns(len(r.Steps)), Reason: reason}
		if errors, ok := s.Errors[process]; ok {
			errors[place] = WeakError{Max: math.NaN(), Reason: reason}
		}
	}
}

// compareToRounding makes the comparison on tests of one degree. With a trace it raises the trace's
// degree until that no longer changes the moments.
func compareToRounding(ctx context.Context, f *frame, r Request, degree int, work *allowance) (*comparison, Reason) {
	cut, diverges := f.firstTruncation(degree, r.Alpha), Reason{Kind: NotTruncated, Degree: degree}
	switch {
	case f.endlessRuns(false):
		return nil, Reason{Kind: RareRuns}
	case f.traceOutgrows(cut, r):
		return nil, diverges
	}
	if price := f.solveCost(r, degree); !work.spend(price) {
		return nil, overBudget(degree, price, 0)
	}
	if f.traceDim == 0 {
		return compare(ctx, f.planRecursion(cut, r.Alpha, r.last()), r, work)
	}
	alone := r
	alone.Models = nil
	coarse, reason := compare(ctx, f.planRecursion(cut, r.Alpha, r.last()), alone, work)
	priced := cut.finer() // the last truncation that solveCost counts
	for before := math.Inf(1); reason.Kind == Known && cut.traceDegree < highestTraceDegree && !f.traceOutgrows(cut, r); {
		var fine *comparison
		cut = cut.finer()
		plan := f.planRecursion(cut, r.Alpha, r.last())
		if cut != priced && !work.spend(plan.cost()) {
			return nil, overBudget(degree, work.spent+plan.cost(), 0)
		}
		fine, reason = compare(ctx, plan, r, work)
		if reason.Kind != Known {
			break
		}
		discrepancy := fine.rounding.discrepancy(coarse.rounding)
		if discrepancy <= traceTolerance {
			fine.rareFrom = f.rareRunsFrom(ctx, r.Alpha, r.last(), degree, false)
			return fine, reason
		}
		if !(discrepancy < before/2) {
			break
		}
		coarse, before = fine, discrepancy
	}
	return nil, cmp.Or(reason, diverges)
}

// traceOutgrows reports whether the powers of the trace in the next truncation grow geometrically, over a long run.
func (f *frame) traceOutgrows(cut truncation, r Request) bool {
	return f.traceDim > 0 && r.last() > fewestLeapt && !f.system.TraceHasMoment(float64(cut.finer().traceDegree))
}

// solveCost estimates the time of the request's tests of one degree.
func (f *frame) solveCost(r Request, degree int) float64 {
	const readingCost = 15
	cut, total := f.firstTruncation(degree, r.Alpha), 0.0
	if f.endlessRuns(false) || f.traceOutgrows(cut, r) {
		return 0
	}
	plan := f.planRecursion(cut, r.Alpha, r.last())
	if f.traceDim > 0 {
		total = plan.cost() + f.rareRunsCost(r.Alpha, r.last(), false)
		plan = f.planRecursion(cut.finer(), r.Alpha, r.last())
	}
	readings := plan.visits() * float64(degree*len(OfDegree(r.Tests, degree)))
	for _, process := range f.computable(r.Models) {
		total += f.modelCost(process, degree, r.run(plan.visits())) + readingCost*readings
	}
	return total + plan.cost()
}
