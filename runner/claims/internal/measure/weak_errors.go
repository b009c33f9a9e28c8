package measure

import (
	"context"
	"math"
	"slices"

	"github.com/tdsde/tdsde/estimators"
	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/diffusion"
	"github.com/tdsde/tdsde/model/exact"
	"github.com/tdsde/tdsde/model/observable"
	"github.com/tdsde/tdsde/runner/claims/internal/finding"
	"github.com/tdsde/tdsde/runner/internal/tabulate"
	"github.com/tdsde/tdsde/runner/internal/verdict"
	"github.com/tdsde/tdsde/runner/tables"
)

// mostHalvings is how far SolveOrders goes below a trial's stepsizes.
const mostHalvings = 8

// SolveOrders is Solve, which then adds smaller stepsizes to the trial while the SDE's order on a decisive test is
// open. Two terms of an error can cancel at any stepsize, and bend its slope there.
func (t *Trial) SolveOrders(ctx context.Context, models ...model.Process) error {
	if err := t.Solve(ctx, models...); err != nil {
		return err
	}
	t.findUnstable(append([]model.Process{model.TD}, models...))
	for range mostHalvings {
		if !slices.ContainsFunc(t.Tests, t.worthHalving) {
			break
		}
		half := []float64{last(t.Stepsizes) / 2}
		lacked := t.study.Budget.Lacking
		if err := t.solveAt(ctx, half, models); err != nil || t.study.Budget.Lacking > lacked {
			return err
		}
		t.Stepsizes = slices.Concat(t.Stepsizes, half)
	}
	return nil
}

func (t *Trial) worthHalving(test *observable.Test) bool {
	sde := t.study.Model
	known := t.exactError(sde, test, last(t.Stepsizes)).Max > 0
	return known && test.Degree <= DecisiveDegree && t.Order(sde, test).Exact().Open()
}

// findUnstable goes down the stepsizes for as long as a process's second moments are known to be unstable.
func (t *Trial) findUnstable(processes []model.Process) {
	each := t.study.Budget.ForChecks() / float64(len(processes))
	for _, process := range processes {
		for _, alpha := range Geometric(t.Stepsizes[0], 0.5, len(t.Stepsizes)+mostHalvings) {
			if found := exact.StableWithin(t.System, process, alpha, 2, each); found.Stable || !found.Known {
				break
			}
			t.unstableFrom[process] = alpha
		}
	}
}

func (t *Trial) unstable(process model.Process, alpha float64) bool {
	from, found := t.unstableFrom[process]
	return found && alpha >= from
}

// Order returns the weak order of a model on a test, with the expected order and the guards of a run.
func (t *Trial) Order(process model.Process, test *observable.Test) Order {
	smallest := t.request(last(t.Stepsizes))
	smallest.Tests = []*observable.Test{test}
	smallest.Budget = t.study.Budget.ForChecks()
	question := verdict.Question{
		System: t.System, Horizon: t.Horizon, Radius: t.Radii[0], Model: process, Test: test, Steps: smallest.Steps,
		PredictedVariance: func(process model.Process) []float64 {
			byTest, _ := exact.PredictVariances(context.Background(), smallest, process) // only a context fails it
			return slices.Concat(byTest...)
		},
	}
	order := Order{Series: verdict.Series{Expectation: question.Expectation()}, rate: t.rate(process, test)}
	for _, alpha := range t.Stepsizes {
		known := t.exactError(process, test, alpha)
		order.Errors = append(order.Errors, verdict.Error{
			Alpha:          alpha,
			Unstable:       t.unstable(model.TD, alpha) || t.unstable(process, alpha),
			Exact:          known.Max,
			Vanishing:      known.Vanishing,
			LostInRounding: known.Reason.Kind == exact.LostInRounding,
			Simulated:      estimators.Point{Alpha: alpha, Error: orNaN(t.SimulatedError(process, test, alpha).Error)},
		})
	}
	return order
}

// Orders returns the SDE's order on each test.
func (t *Trial) Orders() (orders []Order) {
	for _, test := range t.Tests {
		orders = append(orders, t.Order(t.study.Model, test))
	}
	return orders
}

func (t *Trial) exactError(process model.Process, test *observable.Test, alpha float64) exact.WeakError {
	if solution := t.solutions[subject{test, alpha}]; solution != nil && solution.Errors[process] != nil {
		return solution.Errors[process][0]
	}
	return exact.WeakError{Max: math.NaN()}
}

// SimulatedError returns the run's row for a weak error if that is resolved, and otherwise an empty row.
func (t *Trial) SimulatedError(process model.Process, test *observable.Test, alpha float64) tables.WeakError {
	for _, row := range t.simulated.WeakErrors {
		matches := row.Model == process.String() && row.Test == test.Name && row.Alpha == alpha
		if matches && row.Resolved != nil && *row.Resolved {
			return row
		}
	}
	return tables.WeakError{}
}

// rate returns the run's verdict on a model and a test, or nil if there is none.
func (t *Trial) rate(process model.Process, test *observable.Test) *tables.Rate {
	for _, row := range t.simulated.Rates {
		if row.Model == process.String() && row.Test == test.Name && row.Source == tables.Simulated {
			return &row
		}
	}
	return nil
}

// PlotErrors draws the resolved errors of a model on some tests, against the exact ones.
func (t *Trial) PlotErrors(f *finding.Finding, process model.Process, tests ...*observable.Test) {
	for _, test := range tests {
		t.PlotErrorsAs(f, process.String()+": "+test.Name, process, test)
	}
}

// PlotErrorsAs is PlotErrors with a name for the series.
func (t *Trial) PlotErrorsAs(f *finding.Finding, series string, process model.Process, test *observable.Test) {
	for _, alpha := range t.Stepsizes {
		row := t.SimulatedError(process, test, alpha)
		known := t.exactError(process, test, alpha).Max
		if row.Error != nil || known > 0 {
			f.PlotInterval(series, alpha, orNaN(row.Error), orNaN(row.Low), orNaN(row.High), known)
		}
	}
}

// NoteBound says, if the claim is unresolved, how large the SDE's error on a test can be, beside its rivals'.
func (t *Trial) NoteBound(f *finding.Finding, test *observable.Test) {
	if f.Outcome != finding.Unresolved {
		return
	}
	rows := slices.Clone(t.simulated.WeakErrors)
	for _, alpha := range t.Stepsizes {
		for _, process := range diffusion.Models() {
			if known := t.exactError(process, test, alpha).Max; known > 0 {
				row := tables.WeakError{Alpha: alpha, Model: process.String(), Test: test.Name, Exact: &known}
				rows = append(rows, row)
			}
		}
	}
	sde := t.study.Model
	if bound := tabulate.WhatIsKnown(rows, sde, test.Name, t.Order(sde, test).Order); bound != "" {
		f.Note("On %s, %s.", test.Name, bound)
	}
}
