package runner

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/tdsde/tdsde/model/cost"
	"github.com/tdsde/tdsde/runner/tables"
)

// openVerdict leaves the paths to the budget, and a small one does not settle its variance.
var openVerdict = []string{"paths=auto", "models=[sde, iid]", "exact=false", "stepsizes={from: 2^-4, to: 2^-7}"}

func TestThePlanKeepsWithinAnyBudget(t *testing.T) {
	for _, problem := range []string{
		"problem: three-state", "problem: {preset: two-state, flip: 0.001}", "problem: random-walk\nepisodes: 100",
		"problem: {preset: garnet, states: 30, dimension: 5}\nalgorithm: {lambda: 0.8}",
	} {
		for _, budget := range []string{"0s", "0.05s", "1s", "4s"} {
			s := must(newSession(parse(t, problem, "tests=[theta1, sqerr^2]", "budget="+budget), Shard{}, Options{}))
			v := must(s.plan(t.Context(), s.variants[0], nil))
			total := v.LimitsCost() + v.ExactCost()
			for _, j := range v.Jobs() {
				total += j.Cost() + j.SetUpCost
			}
			if limit := cost.Of(v.Budget); total > limit || budget == "4s" && total < limit/100 {
				t.Errorf("%s: %s are planned under a budget of %s", problem, cost.Roughly(total), budget)
			}
		}
	}
}

func TestStagesKeepWithinTheBudget(t *testing.T) {
	work, results := simulate(t, parse(t, threeState, append(openVerdict, "budget=0.5s")...))
	total, first := 0.0, 0.0
	for _, j := range results.Jobs() {
		total, first = total+float64(work.Sums(nil)(j).Paths)*j.PathCost, first+j.Cost()
	}
	if total > cost.Of(results.Budget) || total <= first {
		t.Errorf("the paths cost %s, of which the first stage %s", cost.Roughly(total), cost.Roughly(first))
	}
}

func TestWhatIsAskedForOutrightIsRunOnNoBudget(t *testing.T) {
	set := run(t, Options{}, threeState, "budget=0s", "exact=true", "floor=16")
	last := find(t, set.Moments, func(m tables.Moment) bool { return m.Process == "sde" && m.Time == 8 })
	if floor := floorOf(t, set, "td", 0.125); last.Paths != 2100 || last.Exact == nil || floor.MSE == nil {
		t.Errorf("got %+v and %+v", last, floor)
	}
	last = find(t, run(t, Options{}, threeState, "budget=0s").Moments,
		func(m tables.Moment) bool { return m.Time == 8 })
	if last.Exact != nil || !strings.Contains(last.Note, "raise budget") {
		t.Errorf("left to auto: %+v", last)
	}
}

func TestEveryModelGetsPathsOnAProblemOfRealSize(t *testing.T) {
	skipIfShort(t)
	in := inspectOne(t, "problem: {preset: garnet, states: 100, dimension: 16}\nalgorithm: {lambda: 0.8}",
		"tests=[sqerr]")
	for _, model := range in.Models {
		jobs := slices.DeleteFunc(slices.Clone(in.Plan),
			func(j PlannedJob) bool { return j.Process != model || j.Floor })
		if len(jobs) != len(in.Stepsizes) || jobs[0].Paths < 1024 {
			t.Errorf("%s gets %v", model, jobs)
		}
	}
}

func TestPathsThatAreLeftOutNameTheBudgetThatCoversThem(t *testing.T) {
	const slow = "problem: {preset: two-state, flip: 0.0001}\ntests: [theta1]\nfloor: false"
	poor := inspectOne(t, slow, "budget=0.01s")
	wayOut := regexp.MustCompile(`nothing is simulated.*set budget: (\w+),`)
	advice := wayOut.FindStringSubmatch(strings.Join(poor.Warnings, "\n"))
	if advice == nil || len(poor.Plan) > 0 {
		t.Fatalf("got the plan %v, and the warnings %q", poor.Plan, poor.Warnings)
	}
	if rich := inspectOne(t, slow, "budget="+advice[1]); len(rich.Plan) != len(rich.Stepsizes)*(1+len(rich.Models)) {
		t.Errorf("with %s the plan is %v", advice[1], rich.Plan)
	}
}

func TestAnUnresolvedVerdictNamesABudgetThatSettlesIt(t *testing.T) {
	t.Parallel()
	skipIfShort(t)
	dir := runInNewFolder(t, append(openVerdict, "budget=0.1s")...)
	before := rate(t, must(tables.Read(dir)), "sde", "var(theta1)", tables.Simulated)
	if before.Verdict != "unresolved" || before.BudgetNeeded == nil || !strings.Contains(before.Note, "set budget: ") {
		t.Fatalf("got %+v", before)
	}
	advised := append(slices.Clone(openVerdict), fmt.Sprintf("budget=%gs", *before.BudgetNeeded))
	if progress := runAgain(t, dir, advised...); !strings.Contains(progress, "continuing") {
		t.Errorf("the larger budget began afresh: %s", progress)
	}
	if after := rate(t, must(tables.Read(dir)), "sde", "var(theta1)", tables.Simulated); after.Verdict != "consistent" {
		t.Errorf("with %g s: %+v", *before.BudgetNeeded, after)
	}
	requireSameTables(t, dir, runInNewFolder(t, advised...))

	_, err := Run(t.Context(), parse(t, threeState, append(openVerdict, "budget=0.1s")...), Options{Dir: dir})
	if !IsBadInput(err) || !strings.Contains(err.Error(), "there and only 100ms here") {
		t.Errorf("a smaller budget gave %v", err)
	}
}

func TestAnUnresolvedVerdictBoundsTheGapBesideTheRivals(t *testing.T) {
	note := rate(t, run(t, Options{}, threeState, append(openVerdict, "budget=0.1s")...), "sde", "var(theta1)",
		tables.Simulated).Note
	pattern := regexp.MustCompile(`at α = 2\^(-\d+) the error of sde is at most (\S+), against at least (\S+) for iid`)
	bounds := pattern.FindStringSubmatch(note)
	if bounds == nil {
		t.Fatalf("the note is %q", note)
	}
	most, least := must(strconv.ParseFloat(bounds[2], 64)), must(strconv.ParseFloat(bounds[3], 64))
	truth := run(t, Options{}, threeState, "paths=0", "models=[sde, iid]", "tests=[var(theta1)]",
		"stepsizes=[2^"+bounds[1]+"]")
	exact := func(model string) float64 {
		return *find(t, truth.WeakErrors, func(w tables.WeakError) bool { return w.Model == model }).Exact
	}
	if sde, iid := exact("sde"), exact("iid"); sde > most || iid < least || iid <= most {
		t.Errorf("the exact errors are %g and %g, and the note says %s", sde, iid, bounds[0])
	}
}

func TestASweepKeepsThePathsOfTheVariantsThatAreDrawn(t *testing.T) {
	t.Parallel()
	sweep := func(seeds, keep string) []string {
		return []string{"paths=40", "keep_paths=" + keep, "sweep={seed: " + seeds + "}"}
	}
	withPaths := func(dir string) (names []string) {
		for _, row := range must(tables.Read(dir)).Trajectories {
			names = append(names, row.Variant)
		}
		return slices.Compact(names)
	}
	dir := runInNewFolder(t, sweep("[1, 2, 3, 4, 5]", "auto")...)
	if got := withPaths(dir); !slices.Equal(got, []string{"seed=1", "seed=3", "seed=5"}) {
		t.Errorf("%v keep paths", got)
	}
	// A longer sweep draws the fourth, whose saved work has none.
	longer := sweep("[1, 2, 3, 4, 5, 6, 7]", "auto")
	runAgain(t, dir, longer...)
	requireSameTables(t, dir, runInNewFolder(t, longer...))
	if runAgain(t, dir, sweep("[1, 2, 3, 4, 5, 6, 7]", "16")...); len(withPaths(dir)) != 7 {
		t.Errorf("with a number, only %v keep paths", withPaths(dir))
	}
}

func TestTheStatusCountsTheLaterStages(t *testing.T) {
	dir := runInNewFolder(t, append(openVerdict, "budget=0.5s")...)
	first, e := 0, parse(t, threeState, append(openVerdict, "budget=0.5s")...)
	for _, job := range must(Inspect(t.Context(), e))[0].Plan {
		first += job.Paths
	}
	if err := tables.Remove(dir); err != nil {
		t.Fatal(err)
	}
	if status := must(ReadStatus(t.Context(), dir)); status.PathsDone <= first || status.BudgetLeft <= 0 ||
		status.BudgetLeft > 400*time.Millisecond {
		t.Errorf("the first stage has %d paths, and the status is %+v", first, *status)
	}
}

func TestAnUnfinishedRunAsksForNoLargerBudget(t *testing.T) {
	dir := runInNewFolder(t, append(openVerdict, "budget=0.1s")...)
	finished := rate(t, must(tables.Read(dir)), "sde", "var(theta1)", tables.Simulated)
	if err := tables.Remove(dir); err != nil {
		t.Fatal(err)
	}
	soFar := rate(t, must(ReadStatus(t.Context(), dir)).Tables, "sde", "var(theta1)", tables.Simulated)
	if finished.BudgetNeeded == nil || soFar.BudgetNeeded != nil || soFar.Verdict != "unresolved" {
		t.Errorf("finished: %+v\nunfinished: %+v", finished, soFar)
	}
}
