package claims

import (
	"fmt"
	"math"
	"slices"

	"github.com/tdsde/tdsde/estimators"
	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/diffusion"
	"github.com/tdsde/tdsde/model/exact"
	"github.com/tdsde/tdsde/model/observable"
	"github.com/tdsde/tdsde/runner/experiment"
	"github.com/tdsde/tdsde/runner/internal/tabulate"
	"github.com/tdsde/tdsde/runner/tables"
)

// A decay is an error that should fall with the stepsize.
type decay struct {
	exact     []estimators.Point // where it is known and not 0
	vanishing bool               // it is 0 to rounding at some stepsize
	simulated []estimators.Point // where it is resolved
	// rate is the verdict of the run that simulated it, if a run did. It then stands for those points.
	rate *tables.Rate
	// refutableFrom is the stepsize from which down a low order counts against the claim.
	refutableFrom float64
}

// verdict judges the decay against an order, by the rule of a run. Where the exact
// and the simulated orders contradict each other it is unresolved.
func (d decay) verdict(order float64) estimators.Verdict {
	if d.vanishing && len(d.exact) == 0 {
		return estimators.Vanishing
	}
	simulated := d.judge(d.simulated, order)
	if d.rate != nil {
		simulated = estimators.Verdict(d.rate.Verdict)
	}
	if len(d.exact) < estimators.MinPoints {
		return simulated
	}
	if exact := d.judge(d.exact, order); simulated == estimators.Unresolved || simulated == exact {
		return exact
	}
	return estimators.Unresolved
}

func (d decay) judge(points []estimators.Point, order float64) estimators.Verdict {
	fit, ok := estimators.FitOrder(points)
	if !ok {
		return estimators.Unresolved
	}
	verdict, _ := fit.Judge(order, d.refutableFrom)
	return verdict
}

func agrees(v estimators.Verdict) bool {
	return v == estimators.Consistent || v == estimators.Vanishing
}

// String gives the order that the verdict goes by: exact, or else simulated with its 95% interval.
func (d decay) String() string {
	exact, isExact := estimators.FitOrder(d.exact)
	simulated, isSimulated := estimators.FitOrder(d.simulated)
	if r := d.rate; r != nil {
		simulated = estimators.Fit{Order: orNone(r.Order), Low: orNone(r.Low), High: orNone(r.High)}
		isSimulated = r.Order != nil
	}
	switch {
	case d.vanishing && len(d.exact) == 0:
		return "no error"
	case isExact:
		return fmt.Sprintf("%.2f", exact.Order)
	case isSimulated:
		return fmt.Sprintf("%.2f (%.2f to %.2f)", simulated.Order, simulated.Low, simulated.High)
	}
	return "not resolved"
}

// on is String for a sentence that has named some stepsizes, or none. It adds those of the fit if they differ.
func (d decay) on(named []float64) string {
	fit, ok := estimators.FitOrder(d.exact)
	if !ok {
		fit, ok = estimators.FitOrder(d.simulated)
	}
	if !ok || len(named) > 0 && fit.Points[0].Alpha == last(named) && last(fit.Points).Alpha == named[0] {
		return d.String()
	}
	return d.String() + " over " + stepsizeRangeText([]float64{last(fit.Points).Alpha, fit.Points[0].Alpha})
}

// needed writes the least order that passes for an expected one.
func needed(order float64) string { return fmt.Sprintf("%g", order-estimators.Slack) }

// weakErrors holds what a trial gave.
type weakErrors struct {
	trial
	simulated *tables.Set
	solutions []*exact.Solution // nil if there are none
}

// rate returns the run's verdict on a model and a test, or nil if nothing was run.
func (w weakErrors) rate(name model.Process, test *observable.Test) *tables.Rate {
	for i, r := range w.simulated.Rates {
		if r.Model == name.String() && r.Test == test.Name && r.Source == tables.Simulated {
			return &w.simulated.Rates[i]
		}
	}
	return nil
}

// noteBound says, if the claim is unresolved, how large a model's error on a test can be, beside its rivals'.
func (w weakErrors) noteBound(f *finding, name model.Process, test int, order float64) {
	if f.outcome != unresolved {
		return
	}
	var rows []tables.WeakError
	for i := range w.solutions {
		for _, process := range diffusion.Models() {
			if errors := w.solutions[i].Errors[process]; errors != nil {
				rows = append(rows, tables.WeakError{
					Alpha: w.stepsizes[i], Model: process.String(), Test: w.tests[test].Name, Exact: nullable(errors[test].Max),
				})
			}
		}
	}
	if bound := tabulate.WhatIsKnown(append(rows, w.simulated.WeakErrors...), name, w.tests[test].Name, order); bound != "" {
		f.note("On %s, %s.", w.tests[test].Name, bound)
	}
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
	d.refutableFrom, d.rate = asked.RefutableFrom(w.tests[test]), w.rate(name, w.tests[test])
	for i, alpha := range w.stepsizes {
		row, known := w.at(name, test, i)
		d.vanishing = d.vanishing || known.Vanishing
		if known.Max > 0 {
			d.exact = append(d.exact, estimators.Point{Alpha: alpha, Error: known.Max})
		}
		if row.Error != nil {
			d.simulated = append(d.simulated, estimators.Point{Alpha: alpha, Error: *row.Error})
		}
	}
	return d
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

// fitted returns the stepsizes to which an order is fitted if all have a value.
func (w weakErrors) fitted() []float64 {
	return w.stepsizes[max(0, len(w.stepsizes)-estimators.MaxPoints):]
}

// stepsizeRangeText writes the ends of a grid of powers of two.
func stepsizeRangeText(stepsizes []float64) string {
	return "α = " + powerText(stepsizes[0]) + " to " + powerText(last(stepsizes))
}

func powerText(powerOfTwo float64) string { return fmt.Sprintf("2^%d", math.Ilogb(powerOfTwo)) }
