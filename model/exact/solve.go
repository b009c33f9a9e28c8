// Package exact computes, to rounding, what the simulation estimates: the means
// of polynomial tests under TD and its models at every step, their stationary
// values, the stepsizes at which these stop existing, and the integrator's bias.
//
// TD is a Markov jump linear system and each model a polynomial diffusion, so
// their moments of any degree obey closed linear equations.
//
// Values are φ − Offset, as in package observable. What is unknown is NaN, with
// the reason in a note. Costs are estimates in nanoseconds that depend on their
// arguments alone, and are +Inf where a computation would need over 1 GiB.
package exact

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/observable"
)

// A Request asks for the moments of TD and some models at one stepsize.
type Request struct {
	System *model.System
	Alpha  float64
	Steps  []int // the recorded steps, increasing
	Tests  []*observable.Test
	Models []model.Process
	// Budget is in nanoseconds. Tests whose degree costs more are skipped with a note.
	Budget float64
}

// A Solution holds one entry per test, by process or model.
type Solution struct {
	Means  map[model.Process][]Curve
	Errors map[model.Process][]WeakError
}

// A Curve is the mean of a test at each recorded step. Note explains any NaN.
type Curve struct {
	Values []float64
	Note   string
	Reason Reason
}

// A WeakError is the largest |TD's mean − a model's| over all steps, recorded or not.
type WeakError struct {
	Max  float64
	Step int
	// Vanishing reports an error within the rounding of its computation. Max is then 0.
	Vanishing bool
	Note      string
	Reason    Reason
}

// Solve computes the request. It fails only if ctx ends.
func Solve(ctx context.Context, r Request) (*Solution, error) {
	return solve(ctx, wholeFrame(r.System), r)
}

// SolveCost estimates the time of Solve. With a Budget of 0 or +Inf it counts
// every polynomial test, and otherwise those that fit.
func SolveCost(r Request) float64 {
	f, top, total := wholeFrame(r.System), 0, 0.0
	for _, degree := range degrees(r.Tests) {
		if r.Budget > 0 && f.solveCost(r, degree) > r.Budget {
			break
		}
		top = degree
		total += f.modelsCost(r, degree)
	}
	if top == 0 {
		return 0
	}
	return total + f.recursionCost(top, r.last())
}

func (r Request) last() int { return r.Steps[len(r.Steps)-1] }

// degrees returns the distinct degrees of the polynomial tests, in order.
func degrees(tests []*observable.Test) []int {
	var found []int
	for _, t := range tests {
		if t.Polynomial {
			found = append(found, degreeOf(t))
		}
	}
	slices.Sort(found)
	return slices.Compact(found)
}

// A solver steps TD and the models side by side, so it keeps nothing per step.
type solver struct {
	Request
	*Solution
	tests    []int // the places of those that are computed
	readouts []readout
	td       *recursion
	law      *snapshot
	models   [][]*curveSet // by model and degree
	rounding *rounding
}

func solve(ctx context.Context, f *frame, r Request) (*Solution, error) {
	s := &solver{Request: r, Solution: &Solution{Means: map[model.Process][]Curve{}, Errors: map[model.Process][]WeakError{}}}
	top := s.chooseTests(f)
	if top == 0 {
		return s.Solution, ctx.Err()
	}
	m := newMonomials(f.dim, top)
	s.readouts = make([]readout, len(r.Tests))
	for _, t := range s.tests {
		s.readouts[t] = newReadout(f, m, r.Tests[t])
	}
	s.td, s.rounding = newRecursion(f, truncation{degree: top}, r.Alpha), newRounding(f, r)
	s.law = newSnapshot(m)
	for _, name := range r.Models {
		s.models = append(s.models, s.curveSets(f, r.System.Diffusion(name, r.Alpha)))
	}
	if err := s.run(ctx, 1+int(1e7/f.recursionCost(top, 0))); err != nil {
		return nil, err
	}
	s.finish()
	return s.Solution, nil
}

// chooseTests lays out the solution, and returns the highest degree to compute.
func (s *solver) chooseTests(f *frame) (top int) {
	for t, test := range s.Tests {
		reason, start := Reason{Kind: NotPolynomial}, math.NaN()
		if test.Polynomial && test.Kind != observable.Skewness && s.System.Base == s.System && s.System.Schedule.Constant() && !s.System.ByEpisode && f.traceDim == 0 {
			reason = overBudget(degreeOf(test), f.solveCost(s.Request, degreeOf(test)), s.Budget)
		}
		if reason.Kind == Known {
			s.tests, top, start = append(s.tests, t), max(top, degreeOf(test)), 0
		}
		for _, process := range append([]model.Process{model.TD}, s.Models...) {
			s.Means[process] = append(s.Means[process], Curve{unknowns(len(s.Steps)), reason.String(), reason})
		}
		for _, name := range s.Models {
			s.Errors[name] = append(s.Errors[name], WeakError{Max: start, Note: reason.String(), Reason: reason})
		}
	}
	return top
}

// curveSets gives each degree a series of its own, whose pieces, and so whose
// bits, do not depend on the other degrees.
func (s *solver) curveSets(f *frame, d *model.Diffusion) []*curveSet {
	var sets []*curveSet
	for _, degree := range degrees(s.Tests) {
		c := &curveSet{}
		for _, t := range s.tests {
			if s.readouts[t].degree == degree {
				c.tests, c.readouts = append(c.tests, t), append(c.readouts, s.readouts[t])
			}
		}
		if c.tests == nil {
			continue
		}
		c.series = newGenerator(f, newMonomials(f.dim, degree), d).series(d.Initial, f.system.NormA)
		c.polynomials = make([][taylorTerms]float64, len(c.tests))
		c.project()
		sets = append(sets, c)
	}
	return sets
}

func (s *solver) run(ctx context.Context, stepsPerCheck int) error {
	values := table(1+len(s.Models), len(s.Tests))
	errors := make([][]WeakError, len(s.Models))
	for i, name := range s.Models {
		errors[i] = s.Errors[name]
	}
	for k, next := 0, 0; ; k++ {
		if k%stepsPerCheck == 0 && ctx.Err() != nil {
			return ctx.Err()
		}
		if recorded := k == s.Steps[next]; recorded || len(s.Models) > 0 {
			s.evaluate(values, errors, k)
			if recorded {
				s.record(values, next)
				if next++; next == len(s.Steps) {
					return nil
				}
			}
		}
		s.td.step()
	}
}

// evaluate finds the means at step k, TD's first, and updates the weak errors.
func (s *solver) evaluate(values [][]float64, errors [][]WeakError, k int) {
	s.td.observe(s.law)
	for _, t := range s.tests {
		values[0][t] = s.readouts[t].of(s.law.raw)
		if s.readouts[t].variance {
			values[0][t] = s.readouts[t].of(s.law.central)
		}
	}
	for i, sets := range s.models {
		for _, c := range sets {
			c.values(values[1+i], float64(k)*s.Alpha)
		}
		for _, t := range s.tests {
			if gap, e := math.Abs(values[0][t]-values[1+i][t]), &errors[i][t]; !(gap <= e.Max) && finite(e.Max) {
				e.Max, e.Step = gap, k
			}
		}
	}
}

func (s *solver) record(values [][]float64, place int) {
	for i, process := range append([]model.Process{model.TD}, s.Models...) {
		for _, t := range s.tests {
			switch curve := &s.Means[process][t]; {
			case curve.Note != "":
			case finite(values[i][t]):
				curve.Values[place] = values[i][t]
			default:
				curve.Reason = Reason{Kind: Overflow, Process: process, Step: s.Steps[place]}
				curve.Note = curve.Reason.String()
			}
		}
	}
	s.rounding.observe(s.law)
}

func (s *solver) finish() {
	for _, name := range s.Models {
		for _, t := range s.tests {
			switch e, td := &s.Errors[name][t], s.Means[model.TD][t]; {
			case !finite(e.Max):
				reason := cmp.Or(td.Reason, s.Means[name][t].Reason, Reason{Kind: Overflow, Process: name, Step: s.last()})
				*e = WeakError{Max: math.NaN(), Note: reason.String(), Reason: reason}
			case e.Max <= s.rounding.of(s.td.monomials, s.readouts[t], largest(td.Values)):
				*e = WeakError{Vanishing: true}
			}
		}
	}
}
