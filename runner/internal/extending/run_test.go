package extending

import (
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tdsde/tdsde/runner"
	"github.com/tdsde/tdsde/runner/experiment"
	"github.com/tdsde/tdsde/runner/report"
	"github.com/tdsde/tdsde/runner/tables"
)

// On one state with no discount, θ averages rewards of mean 1 and variance 1, from θ₀ = 0.
const oneState = `
problem: {transitions: 1, rewards: 1, reward_noise: 1, discount: 0}
horizon: 1
stepsizes: {from: 2^-3, to: 2^-7}
tests: [theta1, var(theta1)]
paths: 20000
`

// run returns the tables of an experiment, and its summary followed by its page.
func run(t *testing.T, text string, sets ...string) (*tables.Set, string) {
	t.Helper()
	e, err := experiment.Parse([]byte(text), sets...)
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	set, err := runner.Run(t.Context(), e, runner.Options{Dir: dir})
	if err != nil {
		t.Fatal(err)
	}
	var printed strings.Builder
	if err := report.Summary(&printed, set); err != nil {
		t.Fatal(err)
	}
	page, err := os.ReadFile(filepath.Join(dir, report.PageName))
	if err != nil {
		t.Fatal(err)
	}
	return set, printed.String() + string(page)
}

// checkEnd compares a test's last value at α = 1/8, exact and simulated, with a formula's. The simulation
// must also tell that from the value which it would have without the new definition.
func checkEnd(t *testing.T, set *tables.Set, process, test string, want, without float64) {
	t.Helper()
	for _, m := range set.Moments {
		if m.Process != process || m.Test != test || m.Alpha != 0.125 || m.Time != 1 {
			continue
		}
		margin := 4**m.Stderr + 1e-5 // the control variate of a linear model leaves only the integrator's bias
		if math.Abs(*m.Exact-want) > 1e-12 || math.Abs(*m.Mean-want) > margin || math.Abs(*m.Mean-without) < margin {
			t.Errorf("%s of %s is %v exactly and %v ± %v; want %v, and not %v",
				test, process, *m.Exact, *m.Mean, *m.Stderr, want, without)
		}
		return
	}
	t.Errorf("there is no last row of %s for %s", test, process)
}

func TestAnAlgorithmInOneFileRunsEndToEnd(t *testing.T) {
	t.Parallel()
	set, printed := run(t, oneState, "algorithm={kind: residual, kappa: 0.5}", "models=[sde]", "problem.discount=0.5")
	// δ has the mean 1 − θ/2, so θ* = 2, and each step shrinks the error by α(1 − κ/2)/2.
	mean := func(kappa float64) float64 { return 2 - 2*math.Pow(1-(1-kappa/2)/16, 8) }
	checkEnd(t, set, "td", "theta1", mean(0.5), mean(0))
	if p := set.Problems[0]; p.Algorithm != "residual" || p.OtherParameters != "kappa=0.5" || p.Lambda != nil {
		t.Errorf("the table has %q with %q", p.Algorithm, p.OtherParameters)
	}
	if !strings.Contains(printed, "Residual TD") || !strings.Contains(printed, "kappa=0.5") {
		t.Error("the report lacks the display name or the parameter")
	}
	for setting, cause := range map[string]string{
		"algorithm={kind: residual, kappa: 2}":    "0 to 1",
		"algorithm={kind: residual, lambda: 0.5}": "residual has no lambda",
		"algorithm={kind: td, kappa: 0.5}":        "td has no kappa",
	} {
		if _, err := experiment.Parse([]byte(oneState), setting); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%s: got the error %v", setting, err)
		}
	}
}

func TestAModelInOneFileRunsEndToEnd(t *testing.T) {
	t.Parallel()
	set, printed := run(t, oneState, "models=[sde, euler]")
	const alpha = 0.125
	mean := func(rate float64) float64 { return 1 - math.Exp(-rate) }
	variance := func(rate float64) float64 { return alpha * (1 - math.Exp(-2*rate)) / (2 * rate) }
	checkEnd(t, set, "euler", "theta1", mean(1+alpha/2), mean(1))
	checkEnd(t, set, "euler", "var(theta1)", variance(1+alpha/2), variance(1))

	orders := map[string]float64{}
	for _, r := range set.Rates {
		if r.Test == "theta1" && r.Source == tables.Exact && r.Verdict == "consistent" {
			orders[r.Model] = *r.Order
		}
	}
	if math.Abs(orders["euler"]-2) > 0.1 || math.Abs(orders["sde"]-1) > 0.1 {
		t.Errorf("the orders on the mean are %v; want 2 for euler and 1 for sde", orders)
	}
	if !strings.Contains(printed, "<dt>euler</dt><dd>the modified equation") {
		t.Error("the report does not say what the model is")
	}
}
