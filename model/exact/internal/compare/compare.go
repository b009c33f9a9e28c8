// Package compare follows the recursion and its models side by side, and finds their weak errors. A gap is the
// difference between the recursion's value of a test and a model's at one step, and the weak error is its largest size.
//
// Begin with [Solver.Solve], which raises the truncation of an eligibility trace until it no longer matters
// (truncation.go). comparison.go makes one pass over the run. Where package propagate skips steps by doubling,
// visits.go and peak.go choose those at which to read the gaps. rounding.go and weakerror.go say whether a weak error
// is known, is 0, or is lost in rounding errors.
package compare

import (
	"math"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/exact/internal/continuous"
	"github.com/tdsde/tdsde/model/exact/internal/discrete"
	"github.com/tdsde/tdsde/model/exact/internal/propagate"
	"github.com/tdsde/tdsde/model/exact/internal/quota"
	"github.com/tdsde/tdsde/model/exact/internal/rankone"
	"github.com/tdsde/tdsde/model/exact/internal/readout"
	"github.com/tdsde/tdsde/model/exact/internal/reason"
	"github.com/tdsde/tdsde/model/observable"
)

// A Request asks for polynomial tests of one degree.
type Request struct {
	readout.Recording
	Degree int
	Tests  []*observable.Test
	Models []model.Process
}

// A Curve is the value of a test at each recorded step.
type Curve struct {
	Values []float64
	Reason reason.Reason // of any NaN
}

// A Result holds, by process and then by test, the values and the models' weak errors.
type Result struct {
	Means  map[model.Process][]Curve
	Errors map[model.Process][]WeakError
}

// A Solver serves the requests about one system, in one goroutine.
type Solver struct {
	recursion *discrete.Equations
	models    *continuous.Equations
}

// NewSolver returns the solver of a system.
func NewSolver(s *model.System) Solver {
	u := rankone.Whole(s)
	return Solver{discrete.New(u), continuous.New(u)}
}

// Solve computes a request, or says why it cannot. Once the allowance's context has ended the result means nothing.
func (s Solver) Solve(r Request, work *quota.Allowance) (Result, reason.Reason) {
	if why := s.refusal(r); why.Kind != reason.Known {
		return Result{}, why
	}
	if price := s.Cost(r); !work.Spend(price) {
		return Result{}, reason.OverBudget(r.Degree, price, 0)
	}
	trunc := s.recursion.FirstTruncation(r.Degree, r.Alpha)
	if s.recursion.TraceDim > 0 {
		return s.solveWithTrace(r, trunc, work)
	}
	c, why := s.compare(s.plan(r, trunc), r, work)
	if why.Kind != reason.Known {
		return Result{}, why
	}
	return c.result(discrete.Never), why
}

// solveWithTrace raises a truncation until the moments no longer change. The first two are already paid for.
func (s Solver) solveWithTrace(r Request, first discrete.Truncation, work *quota.Allowance) (Result, reason.Reason) {
	alone := r // the first truncation only checks the second, and so needs no models
	alone.Models = nil
	coarse, why := s.compare(s.plan(r, first), alone, work)
	if why.Kind != reason.Known {
		return Result{}, why
	}
	lastChange := math.Inf(1)
	for trunc := first.Finer(); trunc.TraceDegree <= discrete.HighestTraceDegree; trunc = trunc.Finer() {
		if s.traceDiverges(r, trunc) {
			break
		}
		plan := s.plan(r, trunc)
		if trunc != first.Finer() && !work.Spend(plan.Cost()) {
			return Result{}, reason.OverBudget(r.Degree, work.Spent+plan.Cost(), 0)
		}
		fine, why := s.compare(plan, r, work)
		if why.Kind != reason.Known {
			return Result{}, why
		}
		change := fine.distanceFrom(coarse)
		if change <= discrete.TraceTolerance {
			rare := s.recursion.RareRuns(r.Alpha, r.Last(), false)
			return fine.result(rare.MatterFrom(work.Context, r.Degree)), why
		}
		if !(change < lastChange/2) { // the truncations are not converging
			break
		}
		coarse, lastChange = fine, change
	}
	return Result{}, reason.Reason{Kind: reason.NotTruncated, Degree: r.Degree}
}

func (s Solver) plan(r Request, trunc discrete.Truncation) propagate.Plan {
	return propagate.NewPlan(s.recursion, trunc, r.Alpha, r.Last())
}

// refusal returns why a trace allows no answer, where that can be seen at once, and otherwise the zero Reason.
func (s Solver) refusal(r Request) reason.Reason {
	switch {
	case s.recursion.HasEndlessRuns(false):
		return reason.Reason{Kind: reason.RareRuns}
	case s.traceDiverges(r, s.recursion.FirstTruncation(r.Degree, r.Alpha).Finer()):
		return reason.Reason{Kind: reason.NotTruncated, Degree: r.Degree}
	}
	return reason.Reason{}
}

// traceDiverges reports whether the run is long and a truncation holds a power of the trace that has no stationary
// mean. That moment then grows geometrically.
func (s Solver) traceDiverges(r Request, trunc discrete.Truncation) bool {
	isLong := r.Last() > propagate.ShortRun
	return s.recursion.TraceDim > 0 && isLong && !r.System.TraceHasMoment(float64(trunc.TraceDegree))
}

// Cost is the cost of Solve. With a trace it counts two truncations.
func (s Solver) Cost(r Request) (total float64) {
	const readCost = 15 // of one degree of one test
	if s.refusal(r).Kind != reason.Known {
		return 0
	}
	trunc := s.recursion.FirstTruncation(r.Degree, r.Alpha)
	plan := s.plan(r, trunc)
	if s.recursion.TraceDim > 0 {
		total = plan.Cost() + s.recursion.RareRuns(r.Alpha, r.Last(), false).Cost()
		plan = s.plan(r, trunc.Finer())
	}
	reads := plan.Visits() * float64(r.Degree*len(r.Tests))
	if observable.AnyRunning(r.Tests) {
		total += readCost * reads
	}
	for _, process := range r.Models {
		total += s.models.Cost(process, r.Degree, r.Horizon(plan.Visits())) + readCost*reads
	}
	return total + plan.Cost()
}
