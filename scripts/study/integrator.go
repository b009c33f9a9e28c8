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
	kind  string
	tests []string
	bound float64
}{
	{"degree up to 2", []string{"theta1", "sqerr", "theta1^2", "var(theta1)"}, 0.01},
	{"degrees 3 and 4", []string{"theta1^3", "theta1^4", "sqerr^2"}, 0.03},
	{"skewness", []string{"skew(theta1)"}, 0.03},
}

// integrator measures the exact bias of every model's integrator against its exact weak error, on the default grid. It
// takes the families in turn, some from θ* and some with recursions that are combined. Each kind of test is run apart,
// since it would otherwise have the shorter pieces of the others.
func integrator(ctx context.Context, seed uint64, i int, t *tally) error {
	families := slices.DeleteFunc(append(slices.Clone(hard), ordinary, combined, singular), func(f family) bool { return f.name == "small radius" })
	trial := families[i%len(families)].trial(seed, i)
	if i/len(families)%4 == 3 {
		trial.settings = append(trial.settings, "initial=fixed-point")
	}
	for _, b := range biasBounds {
		set, err := trial.run(ctx, "paths={td: 0, default: 1}", "floor=false", "variance_reduction=false", "tests=["+strings.Join(b.tests, ", ")+"]")
		if err != nil {
			return err
		}
		for _, w := range set.WeakErrors {
			share := biasShare(set, w)
			if !math.IsNaN(share) {
				statement := fmt.Sprintf("the bias is under %g%% of the weak error: %s", 100*b.bound, b.kind)
				t.count(statement, share < b.bound, trial.name, trial.settings, w.Model, w.Test, w.Alpha, share)
				t.measure("the largest share of the weak error: "+b.kind, share)
			}
		}
	}
	return nil
}

// biasShare returns the integrator's largest bias over an exact weak error. It is NaN if either is unknown, or the error vanishes.
func biasShare(set *tables.Set, w tables.WeakError) float64 {
	if w.Exact == nil || *w.Exact == 0 {
		return math.NaN()
	}
	first := 0.0
	if strings.HasPrefix(w.Test, "skew") {
		first = *set.Problems[0].Horizon / 4
	}
	largest := math.NaN()
	for _, g := range set.Gaps {
		if g.Alpha == w.Alpha && g.Model == w.Model && g.Test == w.Test && g.SchemeBias != nil && g.Alpha*float64(g.Step) >= first {
			if size := math.Abs(*g.SchemeBias); !(size <= largest) {
				largest = size
			}
		}
	}
	return largest / *w.Exact
}
