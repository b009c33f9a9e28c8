package claims

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/tdsde/tdsde/model/cost"
	"github.com/tdsde/tdsde/runner"
	"github.com/tdsde/tdsde/runner/claims/internal/finding"
	"github.com/tdsde/tdsde/runner/claims/internal/measure"
	"github.com/tdsde/tdsde/runner/experiment"
	"github.com/tdsde/tdsde/runner/internal/plan"
	"github.com/tdsde/tdsde/runner/internal/plan/claimbudget"
	"github.com/tdsde/tdsde/runner/tables"
)

// testAllowance is what one claim may spend in a test.
const testAllowance = 0.4 * cost.Second

const (
	holds      = finding.Holds
	qualified  = finding.Qualified
	unresolved = finding.Unresolved
	fails      = finding.Fails
)

const threeState = "problem: {preset: three-state}\ninitial: [-1, 1]\nhorizon: 8\n"

func parse(t *testing.T, text string, sets ...string) *experiment.Experiment {
	t.Helper()
	e, err := experiment.Parse([]byte(text), sets...)
	if err == nil {
		err = plan.FillDefaults(e)
	}
	if err != nil {
		t.Fatal(err)
	}
	return e
}

func studyOf(t *testing.T, text string, sets ...string) *measure.Study {
	t.Helper()
	v := parse(t, text, sets...).Variants[0]
	s, err := measure.NewStudy(v, runner.Options{Workers: 2})
	if err != nil {
		t.Fatal(err)
	}
	s.Budget = &claimbudget.Allowance{Limit: testAllowance, Total: cost.Of(v.Budget)}
	return s
}

// expect tests a claim, and checks its outcome and a part of its note.
func expect(t *testing.T, s *measure.Study, c claim, want finding.Outcome, note string) {
	t.Helper()
	s.Budget = &claimbudget.Allowance{Limit: s.Budget.Limit, Total: s.Budget.Total}
	f, err := c.decide(t.Context(), s)
	if err != nil {
		t.Fatal(err)
	}
	if f.Outcome != want || !strings.Contains(strings.Join(f.Notes, " "), note) {
		t.Errorf("%s %s, with the notes %q; want %s, with %q\n%s", c.id, f.Outcome, f.Notes, want, note, f.Evidence)
	}
}

func where[T any](rows []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(rows), func(row T) bool { return !keep(row) })
}

func skipIfShort(t *testing.T) {
	t.Helper()
	if testing.Short() {
		t.Skip("simulates")
	}
}

func TestOutcomesOnTheThreeStateProblem(t *testing.T) {
	t.Parallel()
	skipIfShort(t)
	dir, progress := t.TempDir(), new(bytes.Buffer)
	if _, err := Reproduce(
		t.Context(),
		parse(t, threeState, "budget=10s"),
		runner.Options{Dir: dir, Progress: progress},
	); err != nil {
		t.Fatal(err)
	}
	set, err := tables.Read(dir)
	if err != nil {
		t.Fatal(err)
	}
	if len(set.Claims) != 16 || strings.Count(progress.String(), "/16 ") != 16 {
		t.Fatalf("%d claims, with the progress\n%s", len(set.Claims), progress)
	}
	exceptions := map[string]finding.Outcome{
		"weak-order-continuous": fails,
		"stepsize-range":        qualified,
		"local-gaussian":        qualified,
		"averaging":             qualified,
	}
	// These figures were calculated independently.
	figures := map[string]string{
		"error-floor": "is 4.5836", "local-gaussian": "1.3 from the second", "stability-bound": "α₀ = 0.00455",
		"averaging": "the trace 32.1", "law": "-0.37·√α for the SDE",
	}
	for _, c := range set.Claims {
		want, exceptional := exceptions[c.Claim]
		if !exceptional {
			want = holds
		}
		if c.Outcome != want.String() || exceptional && c.Note == "" ||
			!strings.Contains(c.Evidence, figures[c.Claim]) {
			t.Errorf("%s %s, want %s: %s %s", c.Claim, c.Outcome, want, c.Evidence, c.Note)
		}
		seen := map[tables.ClaimPoint]bool{}
		for _, p := range where(set.ClaimPoints, func(p tables.ClaimPoint) bool { return p.Claim == c.Claim }) {
			key := tables.ClaimPoint{Series: p.Series, X: p.X}
			if seen[key] {
				t.Errorf("%s has two points of %s at %g", c.Claim, p.Series, p.X)
			}
			seen[key] = true
		}
		if _, err := os.Stat(filepath.Join(dir, "figures", c.Claim+".svg")); err != nil || len(seen) < 5 {
			t.Errorf("%s has %d points, and its figure: %v", c.Claim, len(seen), err)
		}
	}
}

func TestWorkersAndKernelsChangeNoBit(t *testing.T) {
	t.Parallel()
	var sets []*tables.Set
	for _, o := range []runner.Options{{Workers: 1}, {Workers: 5, Kernel: "portable"}} {
		set, err := Reproduce(t.Context(), parse(t, threeState, "horizon=1", "budget=0.3s"), o)
		if err != nil {
			t.Fatal(err)
		}
		sets = append(sets, set)
	}
	if !reflect.DeepEqual(sets[0], sets[1]) {
		t.Error("the tables differ")
	}
}

func TestOnlyWhatTheClaimsReadMakesAnExperiment(t *testing.T) {
	t.Parallel()
	base := inputs(parse(t, threeState))
	for set, same := range map[string]bool{
		"paths=10": true, "tests=[theta2]": true, "radius=3": true,
		"seed=9": false, "budget=1m": false, "horizon=4": false, "initial=[0, 1]": false, "problem.discount=0.5": false,
	} {
		if got := inputs(parse(t, threeState, set)); (got == base) != same {
			t.Errorf("with %s:\n%s", set, got)
		}
	}
	if again := inputs(parse(t, base)); again != base {
		t.Errorf("the stored inputs\n%s\nrerun as\n%s", base, again)
	}
	swept := parse(t, threeState+"sweep: {seed: [1, 2], paths: [10, 20, 30]}")
	if n := len(distinct(swept.Variants)); n != 2 {
		t.Errorf("%d variants are tested, want one for each seed", n)
	}
}

func TestAnInterruptionWritesNothing(t *testing.T) {
	t.Parallel()
	stop := errors.New("stop")
	ctx, cancel := context.WithCancelCause(t.Context())
	cancel(stop)
	dir := t.TempDir()
	if _, err := Reproduce(ctx, parse(t, threeState), runner.Options{Dir: dir}); !errors.Is(err, stop) {
		t.Errorf("got %v, want the cause", err)
	}
	if _, err := tables.Read(dir); !errors.Is(err, tables.ErrNoTables) {
		t.Errorf("reading the folder: %v", err)
	}
}

func TestWithoutNoiseOnlyTheFamiliesAreDecided(t *testing.T) {
	t.Parallel()
	s := studyOf(t, "problem: {transitions: [[1]], rewards: [0.1], features: [[3]], discount: 0.9}")
	for _, c := range all {
		if c.assumes != nil {
			expect(t, s, c, unresolved, "nois")
		}
	}
}

func TestAProblemOutsideTheAssumptionsRefutesNothing(t *testing.T) {
	t.Parallel()
	const cycle = "problem: {transitions: [[0, 1], [1, 0]], rewards: [1, -1], features: [[1], [2]], discount: 0.9}"
	s := studyOf(t, cycle)
	expect(t, s, longRunCovariance, holds, "periodic (A1)")
	expect(t, s, mixingBound, unresolved, "periodic")
	expect(t, s, errorFloor, unresolved, "Γ(θ*) is 0")

	s = studyOf(t, threeState, "problem.reward_noise={kind: normal, std: 1}")
	expect(t, s, stabilityBound, unresolved, "unbounded")
	expect(t, s, localGaussian, unresolved, "no counterexample")
}

func TestWhatWasMeasuredIsKeptWhenTheRestIsTooCostly(t *testing.T) {
	t.Parallel()
	s := studyOf(t, "problem: {preset: three-state, features: [[1, 0], [1, 1e-4], [0.5, 0]]}")
	f, err := robbinsMonro.decide(t.Context(), s)
	if err != nil || f.Outcome != unresolved || !strings.HasPrefix(f.Evidence, "Orders over") ||
		!strings.HasSuffix(f.Evidence, "not measured.") {
		t.Errorf("got %+v, %v", f, err)
	}
}

func TestAClaimSaysWhatItDidInstead(t *testing.T) {
	t.Parallel()
	skipIfShort(t)
	s := studyOf(t, threeState, "initial=[9, 9]", "start=2")
	expect(t, s, localization, holds, "start at θ*")
	expect(t, studyOf(t, threeState, "initial=fixed-point"), localGaussian, qualified, "within a multiple of √α")
	expect(
		t,
		studyOf(t, threeState, "problem.features=tabular", "initial=zero"),
		covarianceFlow,
		holds,
		"the model iid would pass too",
	)
	expect(t, studyOf(t, threeState, "horizon=1e9", "stepsizes=[1]"), weakOrder, unresolved, "too costly")
}

func TestDependentFeaturesLeaveNoRoundingInTheFloor(t *testing.T) {
	t.Parallel()
	s := studyOf(t, `
problem: {transitions: [[0.9, 0.1], [0.2, 0.8]], rewards: [1, -1], features: [[1, 0, 1], [0, 2, 1]], discount: 0.9}
initial: [1e12, 0, 0]`)
	expect(t, s, stabilityBound, holds, "dependent (A3)")
}

func TestTheStartChoosesAmongClosedClasses(t *testing.T) {
	t.Parallel()
	s := studyOf(t, `
problem:
  transitions: [[0.5, 0.5, 0, 0], [0.5, 0.5, 0, 0], [0, 0, 0.9, 0.1], [0, 0, 0.1, 0.9]]
  rewards: [0, 0, 1, -1]
  features: [[1], [1], [1], [2]]
  discount: 0.9
start: 3`)
	expect(t, s, errorFloor, holds, "")
}

func TestAnotherRecursionIsRefusedByName(t *testing.T) {
	t.Parallel()
	for set, want := range map[string]string{
		"algorithm=tdc": "the algorithm tdc", "algorithm.lambda=0.5": "td(lambda=0.5)",
		"problem.behavior=uniform": "a behaviour policy",
		"sampling=iid":             "the sampling iid", "iterate=average": "the iterate average",
	} {
		_, err := Reproduce(t.Context(), parse(t, threeState, set, "stepsizes=0.125"), runner.Options{})
		if !runner.IsBadInput(err) || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "TD(0)") {
			t.Errorf("%s: got %v", set, err)
		}
	}
}

func TestAnAverageWithoutBiasIsPredicted(t *testing.T) {
	t.Parallel()
	const coin = "problem: {transitions: [[0.5, 0.5], [0.5, 0.5]], rewards: [1, -1], features: [[1], [1]], discount: 0}"
	expect(t, studyOf(t, coin), averaging, holds, "")
}

func TestTheLawsAreCloseButLeanApart(t *testing.T) {
	t.Parallel()
	skipIfShort(t)
	s := studyOf(t, threeState)
	s.Budget.Limit = 4 * cost.Second
	expect(t, s, law, holds, "skewness has the wrong sign")
}

// One step in 20,000 throws θ across the ball, so the order shows only at stepsizes that paths cannot afford.
func TestARareLargeJumpRefutesNothing(t *testing.T) {
	t.Parallel()
	skipIfShort(t)
	s := studyOf(t, `
problem:
  transitions: [[0.5, 0.4999, 1e-4], [0.5, 0.5, 0], [1, 0, 0]]
  rewards: [1, -1, -1000]
  features: [[1], [2], [1]]
  discount: 0.9`)
	expect(t, s, weakOrderStopped, unresolved, "")
}

func TestAnUnresolvedClaimNamesABudgetThatSettlesIt(t *testing.T) {
	t.Parallel()
	skipIfShort(t)
	unresolvedUnder := func(amount string) (open []tables.Claim) {
		set, err := Reproduce(t.Context(), parse(t, threeState, "horizon=2", "budget="+amount), runner.Options{})
		if err != nil {
			t.Fatal(err)
		}
		return where(set.Claims, func(c tables.Claim) bool { return c.Outcome == unresolved.String() })
	}
	open, advised := unresolvedUnder("0.1s"), 0.0
	for _, c := range open {
		if c.BudgetNeeded == nil || !strings.Contains(c.Note, "set budget: ") {
			t.Fatalf("%s names no budget: %s", c.Claim, c.Note)
		}
		if c.Claim == longRunCovariance.id {
			advised = *c.BudgetNeeded
		}
	}
	if len(open) < 3 || advised == 0 {
		t.Fatalf("a tenth of a second leaves only %v", open)
	}
	for _, c := range unresolvedUnder(fmt.Sprint(advised, "s")) {
		if c.Claim == longRunCovariance.id {
			t.Errorf("with the %g s that it asked for: %s", advised, c.Note)
		}
	}
}

func TestALargerBudgetMayUseTheSameFolder(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	reproduce := func(settings ...string) error {
		_, err := Reproduce(t.Context(), parse(t, threeState, settings...), runner.Options{Dir: dir, NoReport: true})
		return err
	}
	// The first has nothing to give out in further rounds, and must end all the same.
	if err := errors.Join(reproduce("budget=0s"), reproduce("budget=1ms")); err != nil {
		t.Fatal(err)
	}
	for _, settings := range [][]string{{"budget=0s"}, {"budget=2ms", "seed=2"}} {
		if err := reproduce(settings...); !runner.IsBadInput(err) {
			t.Errorf("with %v: %v", settings, err)
		}
	}
}

// Two terms of the error of theta2^2 cancel near α = 2^-7.
func TestAnOpenExactOrderGoesOnToSmallerStepsizes(t *testing.T) {
	t.Parallel()
	s := studyOf(t, `problem:
  transitions: [[0.8, 0.2, 0, 0], [0.1, 0.6, 0.3, 0], [0, 0.2, 0.6, 0.2], [0.3, 0, 0.1, 0.6]]
  rewards: [0, 1, -1, 3]
  features: [[1, 0], [1, 0.5], [0.5, 1], [0, 1]]
  discount: 0.8`)
	expect(t, s, weakOrder, holds, "")
}

func TestAStoredExperimentThatMeansSomethingElseIsRefused(t *testing.T) {
	t.Parallel()
	e, err := experiment.Load("../testdata/released/format-1/reordered/experiment.yaml", nil)
	if err == nil {
		_, err = Reproduce(t.Context(), e, runner.Options{})
	}
	if !runner.IsBadInput(err) || !strings.Contains(err.Error(), "no longer means") {
		t.Errorf("got %v", err)
	}
}
