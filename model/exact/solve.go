package exact

import (
	"cmp"
	"context"
	"math"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/exact/internal/compare"
	"github.com/tdsde/tdsde/model/exact/internal/quota"
	"github.com/tdsde/tdsde/model/internal/numeric"
)

// A Solution holds the values of each process and the weak errors of each model, with an entry for each test.
type Solution struct {
	Means  map[model.Process][]Curve
	Errors map[model.Process][]WeakError
	// Spent is what it cost. That is more than SolveCost if a trace needed more than two truncations, or if the fastest
	// way to follow the moments failed.
	Spent float64
}

// A Curve has the Values of a test at the recorded steps, and the Reason for any NaN among them.
type Curve = compare.Curve

// A WeakError is the largest |the recursion's value − a model's| over all steps from the test's FirstStep on, recorded
// or not: Max, at Step. Bound estimates its rounding error. A gap under Bound is Vanishing, with a Max of 0, if Bound
// is far too small to hide a gap of second order in α. A Max of NaN has a Reason.
type WeakError = compare.WeakError

// Of returns the part of the solution that is about one test.
func (s *Solution) Of(test int) *Solution {
	part := newSolution()
	for process, curves := range s.Means {
		part.Means[process] = curves[test:][:1]
	}
	for process, errors := range s.Errors {
		part.Errors[process] = errors[test:][:1]
	}
	return part
}

func newSolution() *Solution {
	return &Solution{Means: map[model.Process][]Curve{}, Errors: map[model.Process][]WeakError{}}
}

// Solve computes the request. Once the chain has mixed it can skip steps, so that its time grows only as their
// logarithm. It takes them all under a schedule, by episode, or if the moments are many. It fails only if ctx ends.
//
// Each degree is solved on its own, so the bits of a value do not depend on the other tests.
func Solve(ctx context.Context, r Request) (*Solution, error) {
	s := newSolution()
	s.Means[model.TD] = make([]Curve, len(r.Tests))
	for _, process := range r.Models {
		s.Means[process] = make([]Curve, len(r.Tests))
		s.Errors[process] = make([]WeakError, len(r.Tests))
	}
	for place := range r.Tests {
		s.omit(place, len(r.Steps), Reason{Kind: NotPolynomial})
	}
	solver := compare.NewSolver(r.System)
	for _, degree := range Degrees(r.Tests) {
		work := quota.New(ctx, r.Budget)
		result, why := solver.Solve(r.comparison(degree), work)
		s.Spent += work.Spent
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		for i, place := range OfDegree(r.Tests, degree) {
			s.omit(place, len(r.Steps), why)
			for process, curves := range result.Means {
				s.Means[process][place] = curves[i]
			}
			for process, errors := range result.Errors {
				s.Errors[process][place] = errors[i]
			}
		}
	}
	return s, ctx.Err()
}

// omit marks a test as unknown under every process, for a reason. Without one the reason is NoNoise, which is what
// remains for the models if the solver returns only the recursion.
func (s *Solution) omit(place, steps int, given Reason) {
	for process, curves := range s.Means {
		why := cmp.Or(given, Reason{Kind: NoNoise, Process: process})
		curves[place] = Curve{Values: numeric.NaNs(steps), Reason: why}
		if errors, isModel := s.Errors[process]; isModel {
			errors[place] = WeakError{Max: math.NaN(), Reason: why}
		}
	}
}

// SolveCost estimates the time of Solve. With a Budget of 0 or +Inf it counts
// every polynomial test, and otherwise those that fit.
func SolveCost(r Request) (total float64) {
	solver := compare.NewSolver(r.System)
	for _, degree := range Degrees(r.Tests) {
		if price := solver.Cost(r.comparison(degree)); r.Budget == 0 || price <= r.Budget {
			total += price
		}
	}
	return total
}

// comparison returns the request's part of one degree, without the models if the system has none.
func (r Request) comparison(degree int) compare.Request {
	part := compare.Request{Recording: r.recording(), Degree: degree, Tests: r.OfDegree(degree).Tests}
	if len(r.Models) > 0 && r.System.NoModels() == nil {
		part.Models = r.Models
	}
	return part
}
