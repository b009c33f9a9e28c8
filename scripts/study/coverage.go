package main

import (
	"context"

	"github.com/tdsde/tdsde/estimators"
	"github.com/tdsde/tdsde/model/diffusion"
	"github.com/tdsde/tdsde/runner/tables"
)

const (
	ordersCover   = "an order's interval holds the exact order on the same stepsizes"
	errorsCover   = "a weak error's interval holds the exact one"
	floorsCover   = "a floor's interval holds the exact one"
	meansCover    = "a last mean's interval holds the exact one, with the integrator's bias"
	sdeIsResolved = "a simulated verdict on sde is resolved"
)

// coverage runs ordinary problems and, every fourth time, one that is hard for an error bar.
func coverage(ctx context.Context, seed uint64, i int, t *tally) error {
	f := []family{ordinary, ordinary, ordinary, rare, ordinary, ordinary, ordinary, cyclic}[i%8]
	r, err := f.trial(seed, i).run(ctx, "paths=4096", "models=[sde, ode]")
	if err == nil {
		t.countCoverage(r)
	}
	return err
}

// defaults runs ordinary problems with no setting but the model.
func defaults(ctx context.Context, seed uint64, i int, t *tally) error {
	r, err := ordinary.trial(seed, i).run(ctx, "models=[sde]", "floor=false")
	if err == nil {
		t.countSettled(sdeIsResolved, r, tables.Simulated)
		t.countCoverage(r)
	}
	return err
}

// countCoverage counts how many intervals of each kind hold the exact value.
func (t *tally) countCoverage(r result) {
	prefix := r.family + ": "
	ode := diffusion.ODE.String() // it has no noise to cover
	for _, w := range r.WeakErrors {
		t.countCover(prefix+errorsCover, w.Low, w.High, w.Exact, r.name, w.Model, w.Test, w.Alpha)
	}
	for _, rate := range r.Rates {
		if rate.Source == tables.Simulated && rate.Order != nil {
			t.countCover(prefix+ordersCover, rate.Low, rate.High, r.exactOrder(rate), r.name, rate.Model, rate.Test)
		}
	}
	for _, f := range r.Floors {
		if f.Process != ode {
			t.countCover(prefix+floorsCover+", "+f.Process, f.Low, f.High, f.Exact, r.name, f.Alpha)
		}
	}
	for _, m := range r.Moments {
		isLast := m.Process != ode && m.Time == r.variant.Horizon
		if isLast && m.Exact != nil && m.SchemeBias != nil {
			biased := *m.Exact + *m.SchemeBias
			t.countCover(prefix+meansCover, m.Low, m.High, &biased, r.name, m.Process, m.Test, m.Alpha)
		}
	}
	t.countSelfCheck(prefix+checkAgrees, r)
}

// exactOrder returns the slope of the exact errors over the stepsizes that a simulated order was fitted to, or nil.
func (r result) exactOrder(rate tables.Rate) *float64 {
	var points []estimators.Point
	for _, w := range r.WeakErrors {
		same := w.Model == rate.Model && w.Test == rate.Test
		inRange := *rate.AlphaMin <= w.Alpha && w.Alpha <= *rate.AlphaMax
		resolved := w.Resolved != nil && *w.Resolved
		if !same || !inRange || !resolved {
			continue
		}
		if w.Exact == nil || *w.Exact == 0 {
			return nil
		}
		points = append(points, estimators.Point{Alpha: w.Alpha, Error: *w.Exact})
	}
	if fit, ok := estimators.FitOrder(points); ok {
		return &fit.Order
	}
	return nil
}
