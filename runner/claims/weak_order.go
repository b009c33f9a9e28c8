package claims

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/tdsde/tdsde/estimators"
	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/diffusion"
	"github.com/tdsde/tdsde/model/observable"
	"github.com/tdsde/tdsde/runner/tables"
)

var weakOrder = claim{
	id: "weak-order", source: "Thm 3.3", assumes: a1a2a3,
	statement: "Up to any fixed time, the mean of a polynomial of θ differs between TD and the SDE by at most a constant times α.",
	measurement: "The largest gap over time at five stepsizes, exactly and by simulation, for the powers 1 to 4 of the noisiest " +
		"coordinate, the squared error, and that coordinate's variance. Exact gaps go on to smaller stepsizes where an order is open. " +
		"The rivals (no noise, the one-step covariance, noise frozen at θ*) are the controls: they have order 1 on " +
		"polynomials too, but not order 2 on the variance.",
	rule: "An order is the slope of log gap on log α, exact where that is affordable. Fails if a polynomial's has " +
		"settled under 0.75. Holds if none has, all up to degree 2 reach 0.75, and the variance reaches 1.75, " +
		"without which a model with the wrong noise would pass.",
	x: stepsizeAxis, y: axis{"weak error", true},
	test: testWeakOrder,
}

func testWeakOrder(ctx context.Context, s *study) (f finding, err error) {
	if noiseless(s.System, diffusion.IID) {
		return f, noNoise
	}
	theta := fmt.Sprintf("theta%d", s.noisyCoordinate())
	t, err := s.newTrial(s.System, theta, theta+"^2", theta+"^3", theta+"^4", "sqerr", "var("+theta+")")
	if err != nil {
		return f, err
	}
	t.processes, t.paths = []model.Process{model.TD, s.diffusion}, 40_000
	rivals := slices.DeleteFunc([]model.Process{diffusion.ODE, diffusion.IID, diffusion.OU}, func(name model.Process) bool { return name == s.diffusion })
	w, err := s.exactErrors(ctx, t, append(rivals, s.diffusion)...)
	if err != nil {
		return f, err
	}
	if w.simulated, _, err = s.simulate(ctx, t, 1); err != nil {
		return f, err
	}
	variance := len(t.tests) - 1
	plot := func(name model.Process, test int) { w.plot(&f, name.String()+": "+t.tests[test].Name, name, test) }
	plot(s.diffusion, 0)
	plot(s.diffusion, variance)
	s.judgePolynomials(&f, w)
	w.noteBound(&f, s.diffusion, variance, 2)

	var orders, alike, open []string
	for _, rival := range rivals {
		d := w.decay(rival, variance)
		plot(rival, variance)
		orders = append(orders, fmt.Sprintf("%s %s", rival, d.on(w.fitted())))
		if verdict := d.verdict(2); agrees(verdict) {
			alike = append(alike, rival.String())
		} else if verdict == estimators.Unresolved {
			open = append(open, rival.String())
		}
	}
	f.state("The rivals on the variance: %s.", strings.Join(orders, ", "))
	if len(alike) > 0 {
		f.note("At these stepsizes the variance cannot tell the SDE from %s.", strings.Join(alike, " or "))
	}
	if len(open) > 0 {
		f.note("The affordable stepsizes do not rule out %s.", strings.Join(open, " or "))
	}
	return f, nil
}

// exactErrors solves a trial, and goes on to smaller stepsizes while that leaves open an order on which the claim
// turns. Two terms of an error can cancel at any stepsize, and bend its slope there.
func (s *study) exactErrors(ctx context.Context, t trial, models ...model.Process) (w weakErrors, err error) {
	const mostHalvings = 8
	w = weakErrors{trial: t, simulated: &tables.Set{}}
	if w.solutions, err = s.solve(ctx, t, models...); err != nil {
		return w, err
	}
	isOpen := func() bool {
		for i, test := range w.tests {
			known := w.solutions[len(w.solutions)-1].Errors[s.diffusion][i].Max > 0
			if known && test.Degree <= 2 && w.decay(s.diffusion, i).verdict(claimedOrder(test)) == estimators.Unresolved {
				return true
			}
		}
		return false
	}
	for halvings := 0; halvings < mostHalvings && isOpen(); halvings++ {
		next, lacking := w.trial, s.lacking
		next.stepsizes = []float64{last(w.stepsizes) / 2}
		solutions, err := s.solve(ctx, next, models...)
		if err != nil || s.lacking > lacking {
			return w, err
		}
		w.stepsizes, w.solutions = slices.Concat(w.stepsizes, next.stepsizes), append(w.solutions, solutions...)
	}
	return w, nil
}

func claimedOrder(test *observable.Test) float64 {
	if test.Kind == observable.Variance {
		return 2
	}
	return 1
}

// judgePolynomials applies the rule to errors whose last test is a variance.
func (s *study) judgePolynomials(f *finding, w weakErrors) {
	var orders, refuting, open, openHigher []string
	for i, test := range w.tests {
		d, order := w.decay(s.diffusion, i), claimedOrder(test)
		orders = append(orders, fmt.Sprintf("%s %s", test.Name, d.on(w.fitted())))
		switch verdict := d.verdict(order); {
		case agrees(verdict):
		case verdict == estimators.Inconsistent && test.Kind != observable.Variance:
			refuting = append(refuting, test.Name)
		case test.Degree > 2:
			openHigher = append(openHigher, test.Name)
		default:
			open = append(open, fmt.Sprintf("an order of at least %s on %s", needed(order), test.Name))
		}
	}
	f.state("Orders over %s: %s. A mean needs at least %s, and the variance %s.",
		stepsizeRangeText(w.fitted()), strings.Join(orders, ", "), needed(1), needed(2))
	switch {
	case len(refuting) > 0:
		f.conclude(fails, "The order is below %s on %s.", needed(1), strings.Join(refuting, ", "))
	case len(open) > 0:
		f.conclude(unresolved, "The stepsizes and paths that are affordable do not confirm %s.", strings.Join(open, ", "))
	case len(openHigher) > 0:
		f.conclude(holds, "The order on %s is not settled.", strings.Join(openHigher, " and "))
	default:
		f.outcome = holds
	}
}
