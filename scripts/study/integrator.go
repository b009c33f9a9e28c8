package main

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/tdsde/tdsde/runner/tables"
)

// The tests whose bias is measured, with the share of the weak error that it should stay under.
var biasBounds = []struct {
	kind, tests string
	bound       float64
}{
	{"degree up to 2", "tests=[theta1, sqerr, theta1^2, var(theta1)]", 0.01},
	{"degrees 3 and 4", "tests=[theta1^3, theta1^4, sqerr^2]", 0.03},
	{"skewness", "tests=[skew(theta1)]", 0.03},
}

// integrator measures the exact bias of every model's integrator against its exact weak error, on the default grid.
// It takes the families in turn, some from θ* and some with recursions that are combined. Each kind of test is run
// apart, since it would otherwise have the shorter pieces of the others.
func integrator(ctx context.Context, seed uint64, i int, t *tally) error {
	families := append(slices.Clone(hard), ordinary, combined, singular)
	families = slices.DeleteFunc(families, func(f family) bool { return f.name == stopped.name }) // no exact values
	trial := families[i%len(families)].trial(seed, i)
	if round := i / len(families); round%4 == 3 {
		trial = trial.with("initial=fixed-point")
	}
	for _, b := range biasBounds {
		r, err := trial.run(ctx, "paths={td: 0, default: 1}", "floor=false", "variance_reduction=false", b.tests)
		if err != nil {
			return err
		}
		statement := fmt.Sprintf("the bias is under %g%% of the weak error: %s", 100*b.bound, b.kind)
		for _, w := range r.WeakErrors {
			if biases := r.biases(w); biases != nil && w.Exact != nil && *w.Exact != 0 {
				share := slices.Max(biases) / *w.Exact
				t.count(statement, share < b.bound, trial.name, trial.settings, w.Model, w.Test, w.Alpha, share)
				t.measure("the largest share of the weak error: "+b.kind, share)
			}
		}
	}
	return nil
}

// biases returns the size of the integrator's bias at those steps over which a weak error is taken.
func (r result) biases(w tables.WeakError) (sizes []float64) {
	from := 0.0
	if strings.HasPrefix(w.Test, "skew") {
		from = r.variant.Horizon / 4
	}
	for _, g := range r.Gaps {
		same := g.Alpha == w.Alpha && g.Model == w.Model && g.Test == w.Test
		if same && g.SchemeBias != nil && g.Alpha*float64(g.Step) >= from {
			sizes = append(sizes, math.Abs(*g.SchemeBias))
		}
	}
	return sizes
}
