package claims

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/tdsde/tdsde/estimators"
	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/exact"
	"github.com/tdsde/tdsde/runner/experiment"
	"github.com/tdsde/tdsde/runner/tables"
)

// A decay is an error that should fall with the stepsize.
type decay struct {
	exact     []estimators.Point // where it is known and not 0
	vanishing bool               // it is 0 to rounding at some stepsize
	simulated []estimators.Point // where it is resolved
	// refutableFrom is the stepsize from which down a low order counts against the claim.
	refutableFrom float64
}

// fit returns the exact order if there is one, and otherwise the simulated.
func (d decay) fit() (estimators.Fit, bool) {
	if fit, ok := estimators.FitOrder(d.exact); ok {
		return fit, true
	}
	return estimators.FitOrder(d.simulated)
}

// verdict judges the decay against an order, by the rule of a run. Where the exact
// and the simulated orders contradict each other it is unresolved.
func (d decay) verdict(order float64) estimators.Verdict {
	if d.vanishing && len(d.exact) == 0 {
		return estimators.Vanishing
	}
	fit, ok := d.fit()
	if !ok {
		return estimators.Unresolved
	}
	verdict, _ := fit.Judge(order, d.refutableFrom)
	if simulated, ok := estimators.FitOrder(d.simulated); ok {
		if second, _ := simulated.Judge(order, d.refutableFrom); second != estimators.Unresolved && second != verdict {
			return estimators.Unresolved
		}
	}
	return verdict
}

func agrees(v estimators.Verdict) bool {
	return v == estimators.Consistent || v == estimators.Vanishing
}

// String gives the order: exact, or simulated with its 95% interval.
func (d decay) String() string {
	fit, ok := d.fit()
	switch {
	case d.vanishing && len(d.exact) == 0:
		return "no error"
	case !ok:
		return "not resolved"
	case len(d.exact) >= estimators.MinPoints:
		return fmt.Sprintf("%.2f", fit.Order)
	}
	return fmt.Sprintf("%.2f ± %.2f", fit.Order, fit.High-fit.Order)
}

// weakErrors holds what a trial gave.
type weakErrors struct {
	trial
	simulated *tables.Set
	solutions []*exact.Solution // nil if there are none
}

// simulatedErrors runs a trial that has no exact values to fall back on.
func (s *study) simulatedErrors(ctx context.Context, t trial) (w weakErrors, paths int, err error) {
	set, paths, err := s.simulate(ctx, t)
	if err == nil && paths == 0 {
		err = tooManyOps
	}
	return weakErrors{trial: t, simulated: set}, paths, err
}

// at returns a model's simulated row and exact error at the i-th stepsize.
func (w weakErrors) at(name model.Process, test, i int) (row tables.WeakError, known exact.WeakError) {
	known.Max = none
	if w.solutions != nil {
		known = w.solutions[i].Errors[name][test]
	}
	if at := slices.IndexFunc(w.simulated.WeakErrors, func(r tables.WeakError) bool {
		return r.Model == name.String() && r.Test == w.tests[test].Name && r.Alpha == w.stepsizes[i] && r.Resolved != nil && *r.Resolved
	}); at >= 0 {
		row = w.simulated.WeakErrors[at]
	}
	return row, known
}

func (w weakErrors) decay(name model.Process, test int) (d decay) {
	asked := experiment.Variant{System: w.system, Horizon: w.horizon, Radius: w.radii[0]}
	d.refutableFrom = asked.RefutableFrom(w.tests[test])
	for i, alpha := range w.stepsizes {
		row, known := w.at(name, test, i)
		d.vanishing = d.vanishing || known.Vanishing
		if known.Max > 0 {
			d.exact = append(d.exact, estimators.Point{Alpha: alpha, Error: known.Max})
		}
		if row.Error != nil && row.Stderr != nil {
			d.simulated = append(d.simulated, w.point(row))
		}
	}
	return d
}

// point returns a resolved weak error for a fit. Of the error's interval, the part that
// its standard error does not explain is taken as a bound on its bias.
func (w weakErrors) point(row tables.WeakError) estimators.Point {
	noise := *row.Stderr * estimators.Critical(0.05, len(w.steps(row.Alpha)), math.MaxInt)
	return estimators.Point{Alpha: row.Alpha, Error: *row.Error, Stderr: *row.Stderr, Bias: max(0, *row.Error-noise-*row.Low)}
}

// plot draws the resolved errors of a model on a test, against the exact ones.
func (w weakErrors) plot(f *finding, series string, name model.Process, test int) {
	for i, alpha := range w.stepsizes {
		if row, known := w.at(name, test, i); row.Error != nil || known.Max > 0 {
			f.plotRange(series, alpha, orNone(row.Error), orNone(row.Low), orNone(row.High), known.Max)
		}
	}
}

// plotOrder draws the line of an order through the first point of a decay.
func (w weakErrors) plotOrder(f *finding, series string, order float64, d decay) {
	if len(d.simulated) == 0 {
		return
	}
	for _, alpha := range w.stepsizes {
		f.plot(series, alpha, none, d.simulated[0].Error*math.Pow(alpha/d.simulated[0].Alpha, order))
	}
}

// stepsizeRangeText writes the ends of a grid of powers of two.
func stepsizeRangeText(stepsizes []float64) string {
	return "α = " + powerText(stepsizes[0]) + " to " + powerText(last(stepsizes))
}

func powerText(powerOfTwo float64) string { return fmt.Sprintf("2^%d", math.Ilogb(powerOfTwo)) }
