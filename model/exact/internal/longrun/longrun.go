// Package longrun finds the stationary moments of a process, degree by degree, and gives them only where
// they exist: past the stability limit the equations still have a solution, which is no moment of anything.
//
// Begin with [Solver.Law].
package longrun

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/tdsde/tdsde/model/exact/internal/discrete"
	"github.com/tdsde/tdsde/model/exact/internal/poly"
	"github.com/tdsde/tdsde/model/exact/internal/quota"
	"github.com/tdsde/tdsde/model/exact/internal/reason"
	"github.com/tdsde/tdsde/model/exact/internal/stability"
	"github.com/tdsde/tdsde/model/exact/internal/stationary"
	"github.com/tdsde/tdsde/model/internal/numeric"
	"github.com/tdsde/tdsde/model/vec"
)

// StabilityBudget is what may always be spent on whether some moments exist: about two seconds.
const StabilityBudget = 1.5e9

// A Solver holds the stationary moments that have been found so far. Each degree's equation needs the lower degrees.
type Solver struct {
	stationary.Dynamics
	work   *quota.Allowance
	law    *poly.Law // nil until a degree has been solved
	bySite []float64 // the same moments before the sum over the states, as a table by site
}

// New returns a solver that spends from an allowance.
func New(p stationary.Dynamics, work *quota.Allowance) *Solver {
	return &Solver{Dynamics: p, work: work}
}

// Cost is the cost of the moments up to a degree. It is 0 where Law refuses at once.
func Cost(p stationary.Dynamics, degree int) (total float64) {
	const outpacedSlowdown = 4 // times the usual iterations, where the updates outpace the mixing
	if p.HasTrace() && p.Recursion.HasEndlessRuns(true) {
		return 0
	}
	if p.HasTrace() && p.TraceDegree == 0 { // none has been chosen
		p.TraceDegree = p.Recursion.FirstTruncation(degree, p.Alpha).Finer().TraceDegree
		total = p.RareRuns().Cost()
	}
	for j := 1; j <= degree; j++ {
		price := p.SolveCost(j)
		if p.OutpacesMixing(j) {
			price *= outpacedSlowdown
		}
		total += price
	}
	return total
}

// Law returns the moments up to a degree, or why it cannot. It does not begin what is priced over the budget.
// The degrees asked for must increase.
func (s *Solver) Law(degree int, budget float64) (*poly.Law, reason.Reason) {
	because := func(kind reason.Kind) (*poly.Law, reason.Reason) {
		return nil, reason.Reason{Kind: kind, Process: s.Process, Degree: degree}
	}
	if !s.Process.Discrete() && !s.IsDefined() {
		return because(reason.NoNoise)
	}
	if s.HasTrace() && s.Recursion.HasEndlessRuns(true) {
		return nil, reason.Reason{Kind: reason.RareRuns}
	}
	price := Cost(s.Dynamics, degree)
	// If A is not stable the answer is Unstable, whatever the price.
	if why := reason.OverBudget(degree, price, budget); why.Kind != reason.Known && s.System.Stable {
		return nil, why
	}
	// Whether the moments exist may take several times as long to settle as they take to find.
	status := stability.Of(s.Dynamics, degree, s.work.UpTo(max(StabilityBudget, 8*price)))
	failure := reason.Unsettled
	switch {
	case status == stability.Unstable:
		return because(reason.Unstable)
	case status == stability.Undecided:
	case s.HasTrace():
		return s.lawWithTrace(degree, budget)
	case s.solveUpTo(degree):
		return s.law, reason.Reason{}
	default:
		failure = reason.NotConverged
	}
	if s.work.Left < price {
		failure = reason.TooCostly
	}
	return because(failure)
}

// lawWithTrace raises the trace's degree until that no longer changes the moments.
func (s *Solver) lawWithTrace(degree int, budget float64) (*poly.Law, reason.Reason) {
	var coarse *poly.Law
	trunc := s.Recursion.FirstTruncation(degree, s.Alpha)
	for ; trunc.TraceDegree <= discrete.HighestTraceDegree; trunc = trunc.Finer() {
		fine := New(s.Dynamics, s.work)
		fine.TraceDegree = trunc.TraceDegree
		if why := reason.OverBudget(degree, Cost(fine.Dynamics, degree), budget); why.Kind != reason.Known {
			return nil, why
		}
		if !fine.IsDefined() || !fine.solveUpTo(degree) {
			break
		}
		if coarse != nil && s.agree(fine.law, coarse) {
			if s.RareRuns().MatterFrom(s.work.Context, degree) != discrete.Never {
				return nil, reason.Reason{Kind: reason.RareRuns}
			}
			return fine.law, reason.Reason{}
		}
		coarse = fine.law
	}
	return nil, reason.Reason{Kind: reason.NotTruncated, Degree: degree}
}

// agree reports whether the laws of two truncations differ by no more than TraceTolerance and rounding errors. A moment
// that is 0 holds only the latter. For degree j they are taken as some units in the last place of
// TypicalSizeʲ·(α‖A‖)^⌊j/2⌋, since the stationary spread is of order √α.
func (s *Solver) agree(a, b *poly.Law) bool {
	const lastPlaces = 32
	size, relativeStep := s.TypicalSize(), s.RelativeStep(s.Alpha)
	for j := 1; j <= a.Degree; j++ {
		ofA, ofB := a.Part(a.Raw, j), b.Part(b.Raw, j)
		rounding := lastPlaces * numeric.Epsilon * math.Pow(size, float64(j)) * math.Pow(relativeStep, float64(j/2))
		if !(floats.Distance(ofA, ofB, math.Inf(1)) <= discrete.TraceTolerance*vec.Largest(ofA)+rounding) {
			return false
		}
	}
	return true
}

func (s *Solver) solveUpTo(degree int) bool {
	for s.law == nil || s.law.Degree < degree {
		if !s.solveNextDegree() {
			return false
		}
	}
	return true
}

// solveNextDegree extends the moments by one degree, and reports whether it could.
func (s *Solver) solveNextDegree() bool {
	const tolerance = 1e-13
	degree := 1
	if s.law != nil {
		degree += s.law.Degree
	}
	q := s.Equation(degree)
	m, sites := q.Monomials, q.Transition.Sites()
	lower, lowerWidth := s.bySite, m.First(degree)
	if degree == 1 { // the moments of degree 0 are the law of the sites
		lower = q.Transition.Law
	}
	// The equation's source Y is what the updates make of the lower degrees, with the new one still 0.
	bySite := make([]float64, sites*m.Len())
	for site := range sites {
		copy(bySite[site*m.Len():], lower[site*lowerWidth:][:lowerWidth])
	}
	fromLower := make([]float64, q.Unknowns())
	q.Change(fromLower, bySite)
	top, solved := q.Solve(fromLower, tolerance, nil, s.work)
	if !solved {
		return false
	}
	for site := range sites {
		copy(bySite[site*m.Len()+lowerWidth:], top[site*q.Width:][:q.Width])
	}
	s.law, s.bySite = poly.NewLaw(m), bySite
	q.Transition.AddSum(s.law.Central, 1, bySite)
	s.law.Complete()
	return true
}
