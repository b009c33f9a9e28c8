package runner

import (
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tdsde/tdsde/runner/internal/checkpoint"
	"github.com/tdsde/tdsde/runner/internal/store"
	"github.com/tdsde/tdsde/runner/tables"
)

var repriced = flag.Bool("repriced", false, "build the program again with other prices, which takes half a minute")

// otherPrices multiplies constants, by file and name. They are uneven enough to change engines, control variates,
// the lengths of blocks and stretches, the pilot's paths and what a budget buys.
var otherPrices = map[string]map[string]float64{
	"../model/cost/prices.go": {
		"LaneFMA": 1.5, "LaneOp": 0.5, "Normal": 3, "Scalar": 1.25, "Gather": 0.6, "Stream": 1.5, "Loop": 0.7,
	},
	"internal/sim/recursion/cost.go":  {"drawCost": 0.1, "sweepCost": 8},
	"internal/sim/kick/cost.go":       {"pickCost": 200},
	"internal/plan/method/lengths.go": {"blockTime": 0.01},
	"internal/plan/defaulttests.go":   {"pilotCost": 1e-6},
}

// buildRepriced returns the path of the program as built with otherPrices.
func buildRepriced(t *testing.T) string {
	t.Helper()
	dir, replaced := t.TempDir(), map[string]string{}
	for path, factors := range otherPrices {
		source := must(os.ReadFile(path))
		for name, factor := range factors {
			definition := regexp.MustCompile(`\b` + name + ` += `)
			if len(definition.FindAll(source, -1)) != 1 {
				t.Fatalf("%s does not define %s once", path, name)
			}
			source = definition.ReplaceAll(source, fmt.Appendf(nil, "%s = %v * ", name, factor))
		}
		changed := filepath.Join(dir, fmt.Sprint(len(replaced), ".go"))
		replaced[must(filepath.Abs(path))] = changed
		if err := os.WriteFile(changed, source, 0o666); err != nil {
			t.Fatal(err)
		}
	}
	overlay, program := filepath.Join(dir, "overlay.json"), filepath.Join(dir, "tdsde.exe")
	if err := os.WriteFile(overlay, must(json.Marshal(map[string]any{"Replace": replaced})), 0o666); err != nil {
		t.Fatal(err)
	}
	execute(t, "", "go", "build", "-overlay", overlay, "-o", program, "../cmd/tdsde")
	return program
}

func execute(t *testing.T, input, program string, arguments ...string) {
	t.Helper()
	command := exec.CommandContext(t.Context(), program, arguments...)
	command.Stdin = strings.NewReader(input)
	if output, err := command.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
}

// simulatedValues returns all that the paths gave, without the exact values.
func simulatedValues(set *tables.Set) (values []any) {
	for _, m := range set.Moments {
		values = append(values, m.Alpha, m.Process, m.Test, m.Paths, m.Mean, m.Stderr)
	}
	for _, f := range set.Floors {
		values = append(values, f.Alpha, f.Process, f.MSE)
	}
	for _, r := range set.Rates {
		values = append(values, r.Verdict)
	}
	return append(values, set.Distributions, set.Trajectories)
}

// stopEarly makes a finished run look as if it had been killed when a third of its jobs had paths.
func stopEarly(t *testing.T, dir string) {
	t.Helper()
	remove(t, dir, "*.parquet")
	rewrite(t, dir, func(saved *checkpoint.File) { saved.Jobs = slices.Clone(saved.Jobs[:len(saved.Jobs)/3]) })
}

func TestASavedRunContinuesBitForBitUnderOtherPrices(t *testing.T) {
	if !*repriced {
		t.Skip("run `make test-repriced`")
	}
	program := buildRepriced(t)
	for name, text := range map[string]string{
		"stages that use up the budget": "{problem: {preset: garnet, states: 30, dimension: 6}, budget: 3s}",
		"default tests from a pilot":    "{problem: {preset: garnet, states: 100, dimension: 16}, budget: 2s}",
		"a trace": "{problem: {preset: garnet, states: 50, dimension: 8}, " +
			"algorithm: {lambda: 0.5}, budget: 3s}",
		"laws in a ball": "{problem: three-state, tests: [law(theta1), sqerr], radius: 3, budget: 1s}",
		"a sparse drift": "{problem: {preset: garnet, states: 120, features: tabular}, models: [sde], paths: 256, " +
			"horizon: 4, stepsizes: [0.5, 0.25], budget: 1s}",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir, afresh := t.TempDir(), t.TempDir()
			run(t, Options{Dir: dir, NoReport: true}, text)
			want := simulatedValues(must(tables.Read(dir)))
			stopEarly(t, dir)
			for _, out := range []string{dir, afresh} {
				execute(t, text, program, "run", "-", "--no-report", "--out", out)
			}
			if !reflect.DeepEqual(simulatedValues(must(tables.Read(dir))), want) {
				t.Error("the continued run differs from one that was never stopped")
			}
			if reflect.DeepEqual(simulatedValues(must(tables.Read(afresh))), want) {
				t.Error("the other prices change nothing even from the start, so nothing was tested")
			}
		})
	}
}

// This needs no second build: the checkpoint is given a method that this build would not choose.
func TestARunObeysTheJobsInItsCheckpoint(t *testing.T) {
	t.Parallel()
	const job = "paths of td at 0.0625"
	withGeneralEngine := func(saved *checkpoint.File) {
		folded := regexp.MustCompile(`"Engine":"folded","Depth":\d+`)
		saved.Plan[job] = folded.ReplaceAll(saved.Plan[job], []byte(`"Engine":"general","Depth":1`))
	}
	dir := runInNewFolder(t)
	usual := must(tables.Read(dir)).Moments
	stopEarly(t, dir)
	rewrite(t, dir, withGeneralEngine)
	runAgain(t, dir)
	for i, got := range must(tables.Read(dir)).Moments {
		isOfJob := got.Process == "td" && got.Alpha == 0.0625
		same := reflect.DeepEqual(got.Mean, usual[i].Mean)
		if got.Time == 8 && same == isOfJob {
			t.Errorf("%s at α = %g: the same mean is %t", got.Process, got.Alpha, same)
		}
	}

	// Paths of two methods never mix.
	root := t.TempDir()
	shards := []string{runShard(t, root, Shard{0, 2}), runShard(t, root, Shard{1, 2})}
	rewrite(t, shards[1], withGeneralEngine)
	_, err := Merge(t.Context(), shards, Options{Dir: root, NoReport: true})
	requireRefusal(t, err, "planned td at α = 0.0625 differently")
}

// The stored checkpoint was written by the release that introduced its format. It is never rewritten.
func TestAReleasedPlanIsObeyed(t *testing.T) {
	t.Parallel()
	dir := released(t, "../format-4")
	lastVariance := func(set *tables.Set) *float64 {
		return find(t, set.Moments, func(m tables.Moment) bool { return m.Process == "sde" && m.Time == 1 }).Mean
	}
	const stored = 0.008048848848137936
	requireNear(t, "the stored variance", lastVariance(statusOf(t, dir).Tables), stored, 1e-15)

	before := must(readCheckpoint(dir))
	if err := store.CheckBuild(&before.Request); err != nil {
		t.Skip(err)
	}
	rewrite(t, dir, func(saved *checkpoint.File) { saved.Jobs = saved.Jobs[:1] })
	set := must(Run(t.Context(), storedExperiment(dir), Options{Dir: dir, NoReport: true}))
	requireNear(t, "the variance that is run again", lastVariance(set), stored, 0)
	if after := must(readCheckpoint(dir)); !reflect.DeepEqual(after.Plan, before.Plan) {
		t.Errorf("the plan has asked for more than its record holds: %s", slices.Sorted(maps.Keys(after.Plan)))
	}
}
