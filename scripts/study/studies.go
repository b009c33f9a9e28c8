package main

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/tdsde/tdsde/estimators"
	"github.com/tdsde/tdsde/runner"
	"github.com/tdsde/tdsde/runner/tables"
)

const (
	// studyPaths is few, since noise is part of what is tested.
	studyPaths = "paths=2048"
	// mostSteps is the longest path that the study of refutation simulates.
	mostSteps = 1 << 15
)

const (
	odeRuledOut   = "ordinary problems: ode is ruled out"
	ordersCover   = "an order's interval holds the exact order on the same stepsizes"
	errorsCover   = "a weak error's interval holds the exact one"
	floorsCover   = "a floor's interval holds the exact one"
	meansCover    = "a last mean's interval holds the exact one, with the integrator's bias"
	checkAgrees   = "the self-check agrees"
	sdeIsResolved = "a simulated verdict on sde is resolved"
)

func (t trial) run(ctx context.Context, settings ...string) (*tables.Set, error) {
	e, err := t.experiment(settings...)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", t.name, err)
	}
	return runner.Run(ctx, e, runner.Options{Workers: 1})
}

// refutation takes the hard families and the ordinary one in turn. Each problem is run exactly on the default grid, and
// then simulated with no exact value to lean on. That is on a grid up to 8 times coarser, as a user might choose,
// and every third time with tests that are not polynomials.
func refutation(ctx context.Context, seed uint64, i int, t *tally) error {
	families := append(slices.Clone(hard), ordinary)
	f := families[i%len(families)]
	trial := f.trial(seed, i)
	e, err := trial.experiment("paths=0", "models=[sde, ode]", "floor=false")
	if err != nil {
		return fmt.Errorf("%s: %w", trial.name, err)
	}
	solved, err := runner.Run(ctx, e, runner.Options{Workers: 1})
	if err != nil {
		return err
	}
	t.countVerdicts(trial, f, solved, tables.Exact)
	if f.name == ordinary.name {
		t.count(odeRuledOut, slices.ContainsFunc(solved.Rates, func(r tables.Rate) bool {
			return r.Model == "ode" && r.Verdict == string(estimators.Inconsistent)
		}), trial.name)
	}

	v := e.Variants[0]
	smallest := max(math.Ldexp(v.Stepsizes[len(v.Stepsizes)-1], i/len(families)%4), v.Horizon/mostSteps)
	grid := fmt.Sprintf("stepsizes={from: %v, to: %v}", min(16*smallest, v.Horizon), smallest)
	settings := []string{studyPaths, grid, fmt.Sprint("horizon=", v.Horizon), "exact=false", "models=[sde]", "floor=false"}
	if i/len(families)%3 == 2 {
		settings = append(settings, "tests=[theta1, var(theta1), abs(err1), law(theta1), skew(theta1)]")
	}
	simulated, err := trial.run(ctx, settings...)
	if err != nil {
		return err
	}
	t.countVerdicts(trial, f, simulated, tables.Simulated)
	t.count("problems: "+f.name, true)
	return nil
}

func (t *tally) countVerdicts(trial trial, f family, set *tables.Set, source string) {
	for _, r := range set.Rates {
		if r.Model != "sde" || r.Source != source || source == tables.Exact && set.Problems[0].Radius != nil {
			continue
		}
		statement := fmt.Sprintf("%s verdicts on sde are settled: %s", source, f.name)
		t.count(statement, r.Verdict != string(estimators.Unresolved), trial.name, r.Test, r.Note)
		if r.Verdict == string(estimators.Inconsistent) {
			t.fault("%s refutes sde on %s, %s: order %.2f down to α = %g", trial.name, r.Test, source, *r.Order, *r.AlphaMin)
		}
	}
}

// coverage runs ordinary problems and, every fourth time, one that is hard for an error bar.
func coverage(ctx context.Context, seed uint64, i int, t *tally) error {
	f := ordinary
	if i%4 == 3 {
		f = []family{{"rare reward", rareReward}, {"cycle from a fixed start", cycle}}[i/4%2]
	}
	trial := f.trial(seed, i)
	set, err := trial.run(ctx, "paths=4096", "models=[sde, ode]")
	if err != nil {
		return err
	}
	t.countCoverage(trial, f, set)
	return nil
}

// defaults runs ordinary problems with no setting but the model.
func defaults(ctx context.Context, seed uint64, i int, t *tally) error {
	trial := ordinary.trial(seed, i)
	set, err := trial.run(ctx, "models=[sde]", "floor=false")
	if err != nil {
		return err
	}
	for _, r := range set.Rates {
		if r.Source == tables.Simulated {
			t.count(sdeIsResolved, r.Verdict != string(estimators.Unresolved), trial.name, r.Test, r.Note)
		}
	}
	t.countCoverage(trial, ordinary, set)
	return nil
}

func (t *tally) countCoverage(trial trial, f family, set *tables.Set) {
	cover := func(statement string, low, high, exact *float64, where ...any) {
		if low != nil && high != nil && exact != nil {
			t.count(f.name+": "+statement, *low <= *exact && *exact <= *high, trial.name, where, *low, *exact, *high)
		}
	}
	for _, w := range set.WeakErrors {
		cover(errorsCover, w.Low, w.High, w.Exact, w.Model, w.Test, w.Alpha)
	}
	for _, r := range set.Rates {
		if r.Source == tables.Simulated && r.Order != nil {
			cover(ordersCover, r.Low, r.High, exactOrder(set, r), r.Model, r.Test)
		}
	}
	for _, floor := range set.Floors {
		if floor.Process != "ode" {
			cover(floorsCover+", "+floor.Process, floor.Low, floor.High, floor.Exact, floor.Alpha)
		}
	}
	for _, m := range set.Moments {
		if m.Process != "ode" && m.Time == *set.Problems[0].Horizon && m.Exact != nil && m.SchemeBias != nil {
			cover(meansCover, m.Low, m.High, new(*m.Exact+*m.SchemeBias), m.Process, m.Test, m.Alpha)
		}
	}
	if p := set.Problems[0]; p.CheckCount > 0 {
		t.count(f.name+": "+checkAgrees, *p.CheckWorst <= *p.CheckLimit, trial.name, *p.CheckWorst, strings.TrimSpace(p.CheckWhere))
	}
}

// exactOrder returns the slope of the exact errors over the stepsizes that a simulated order was fitted to, or nil.
func exactOrder(set *tables.Set, r tables.Rate) *float64 {
	var points []estimators.Point
	for _, w := range set.WeakErrors {
		if w.Model != r.Model || w.Test != r.Test || w.Resolved == nil || !*w.Resolved || w.Alpha < *r.AlphaMin || w.Alpha > *r.AlphaMax {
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
