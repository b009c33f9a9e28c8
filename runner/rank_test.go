package runner

import (
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/tdsde/tdsde/runner/experiment"
	"github.com/tdsde/tdsde/runner/internal/lists"
	"github.com/tdsde/tdsde/runner/report"
	"github.com/tdsde/tdsde/runner/tables"
)

func runConfig(t *testing.T, name string, sets ...string) *tables.Set {
	t.Helper()
	return must(Run(t.Context(), must(experiment.Load("../configs/"+name+".yaml", sets)), Options{}))
}

// Sutton and Barto's figure 12.6 is of the mean over ten episodes. The last episode alone has another winner.
func TestTracesIsWonAsInTheBook(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	few := []string{"sweep={algorithm.lambda: [0, 0.4, 0.8, 0.9]}", "stepsizes=[0.2, 0.3, 0.4, 0.6, 0.7]"}
	best := runConfig(t, "traces", few...).Ranking[0]
	if best.Setting != "algorithm.lambda=0.8" || best.Alpha != 0.3 || best.AtEdge {
		t.Errorf("the best is %+v", best)
	}
	requireNear(t, "its auc(rms)", best.Mean, 0.263, 2*(*best.High-*best.Mean))
	best = runConfig(t, "traces", append(few, "rank_by=rms")...).Ranking[0]
	if best.Setting != "algorithm.lambda=0.4" {
		t.Errorf("by the last error the best is %+v", best)
	}
}

func TestASweepOfAlgorithmsAnswersInOneScreen(t *testing.T) {
	t.Parallel()
	skipIfShort(t)
	const text = `
problem: {preset: garnet, states: 4, dimension: 2}
steps: 30
stepsizes: {from: 2, to: 2^-7, ratio: 4}
tests: [msve]
paths: 256
floor: false
budget: 1s
exact: false
sweep:
  algorithm: [td, etd, gtd2, tdc, tdrc]
  algorithm.eta: [0.25, 0.5, 1, 2]
  problem.seed: [1, 2, 3, 4, 5, 6, 7, 8]`
	var warnings, summary strings.Builder
	dir := t.TempDir()
	set := run(t, Options{Dir: dir, Warnings: &warnings, NoReport: true}, text)
	if len(set.Problems) != 14*8 || len(set.Ranking) != 14*5 || set.Ranking[0].Problems != 8 {
		t.Fatalf("%d variants, and %d ranks", len(set.Problems), len(set.Ranking))
	}
	if err := report.Summary(&summary, must(ReadSummary(dir))); err != nil {
		t.Fatal(err)
	}
	opening := "After 30 steps, the best by msve is " + set.Ranking[0].Setting
	if text := summary.String(); strings.Count(text, "\n") > 40 || !strings.HasPrefix(text, opening) {
		t.Errorf("the summary is\n%s", text)
	}
	if text := warnings.String(); strings.Count(text, "stability limit of") != 1 ||
		!strings.Contains(text, " of 112 variants, such as algorithm=") ||
		strings.Contains(text, "limit of td") {
		t.Errorf("the warnings are\n%s", text)
	}
	if stored := must(tables.Read(dir)).Ranking; !reflect.DeepEqual(stored, set.Ranking) {
		t.Error("the stored ranking differs")
	}
	remove(t, dir, "*.parquet")
	if sofar := tablesSoFar(t, dir).Ranking; len(sofar) != len(set.Ranking) {
		t.Errorf("the checkpoints alone give %d ranks", len(sofar))
	}
}

// The rows are simulated, with their real skewness and shared random numbers, and the exact values say which is best.
func TestTiesOfSimulatedRowsAreHonest(t *testing.T) {
	t.Parallel()
	skipIfShort(t)
	const text = "problem: three-state\nsteps: 100\nstepsizes: [0.01, 0.09, 0.1, 0.11, 0.12]\n" +
		"tests: [sqerr]\nmodels: []\nfloor: false\nkeep_paths: 0\nvariance_reduction: false\nbudget: 10ms"
	truth := run(t, Options{}, text, "paths=0", "exact=true").Ranking
	const trials = 500
	var first, held, worstTied int
	for seed := range trials {
		set := run(t, Options{Workers: 1}, text, "paths=400", "exact=false", fmt.Sprint("seed=", seed))
		for _, r := range set.Ranking {
			switch {
			case r.Alpha == truth[0].Alpha && r.Tied:
				held++
				first += 1 / int(r.Rank)
			case r.Alpha == lists.Last(truth).Alpha && r.Tied:
				worstTied++
			}
		}
	}
	t.Logf("of %d trials the best was first in %d, and first or tied in %d", trials, first, held)
	if held < 0.95*trials || worstTied > 0 || first >= 0.95*trials { // the last is the control
		t.Errorf("the worst was tied in %d", worstTied)
	}
}

// averageRewardTD is the loop that configs/average-reward.yaml describes. It returns the two weights.
func averageRewardTD(r *rand.Rand, alpha float64, steps int, bootstraps float64) (rate, weight float64) {
	P := [3][3]float64{{0.5, 0.5, 0}, {0.25, 0.25, 0.5}, {0.5, 0, 0.5}}
	rewards, phi := [3][3]float64{0: {1: 2}, 2: {0: -1}}, [3]float64{1, 0, -1}
	for state := 0; steps > 0; steps-- {
		next, u := 0, r.Float64()
		for ; next < 2 && u >= P[state][next]; next++ {
			u -= P[state][next]
		}
		reward := rewards[state][next]
		delta := reward - rate + (bootstraps*phi[next]-phi[state])*weight
		rate, weight = rate+alpha*(reward-rate), weight+alpha*delta*phi[state]
		state = next
	}
	return rate, weight
}

func TestAverageRewardTDIsThePlainLoop(t *testing.T) {
	t.Parallel()
	const paths, steps = 40_000, 60
	set := runConfig(t, "average-reward", "start=0", "stepsizes=0.125", fmt.Sprint("steps=", steps),
		"tests=[theta1, theta2, theta2^2]", "models=[]", "paths=4000", "floor=false", "exact=true")
	if !agrees(set) {
		t.Error("simulation and exact values disagree")
	}
	worstMiss := func(bootstraps float64) (worst float64) {
		r, samples := rand.New(rand.NewPCG(23, 0)), map[string][]float64{}
		for range paths {
			rate, weight := averageRewardTD(r, 0.125, steps, bootstraps)
			for test, x := range map[string]float64{"theta1": rate, "theta2": weight, "theta2^2": weight * weight} {
				samples[test] = append(samples[test], x)
			}
		}
		for test, sample := range samples {
			mean, deviation := stat.MeanStdDev(sample, nil)
			worst = max(worst, math.Abs(mean-*lists.Last(curveOf(set, "td", test)).Exact)/deviation*math.Sqrt(paths))
		}
		return worst
	}
	if miss, control := worstMiss(1), worstMiss(0.8); miss > 4 || control < 4 {
		t.Errorf("the loop is %.1f standard errors off, and one that discounts %.1f", miss, control)
	}
}

func TestTheBiasHasOrderOneUnlessExtrapolated(t *testing.T) {
	t.Parallel()
	set := runConfig(t, "bias", "stepsizes=[2^-8, 2^-9]", "paths=0", "tests=[theta1]")
	for variant, order := range map[string]float64{"iterate=average": 1, "iterate=extrapolated": 2} {
		rows := lists.Filter(set.Stationary, func(r tables.Stationary) bool { return r.Variant == variant })
		rows = lists.SortedBy(rows, func(r tables.Stationary) float64 { return r.Alpha })
		bias := func(r tables.Stationary) float64 { return *r.Exact - *r.AtFixedPoint }
		requireNear(t, variant, new(math.Log2(bias(rows[1])/bias(rows[0]))), order, 0.02)
		requireNear(t, "the prediction", rows[0].Predicted, *rows[0].Exact, 3*rows[0].Alpha*rows[0].Alpha)
	}
}

func TestASweepThatIsContinuedKeepsItsModels(t *testing.T) {
	t.Parallel()
	const text = "problem: three-state\nsteps: 10\nstepsizes: 0.1\npaths: 64\nfloor: false\nsweep: {seed: [1, 2]}"
	o := Options{Dir: t.TempDir(), NoReport: true}
	first, second := run(t, o, text, "models=all"), run(t, o, text)
	if len(first.Gaps) == 0 || len(second.Gaps) != len(first.Gaps) || len(run(t, Options{}, text).Gaps) != 0 {
		t.Errorf("%d gaps, and then %d", len(first.Gaps), len(second.Gaps))
	}
}

// blowUp has a schedule that begins far above the stability limit of 1.76.
const blowUp = `
problem:
  transitions: [[.5, .5, 0], [.25, .25, .5], [.5, 0, .5]]
  rewards: [5, 4, 6]
  features: [[1, 0], [1, 1], [0, 1]]
  discount: 0.9
steps: 1000
schedule: {power: 1, steps: 1}
stepsizes: [256, 8]
tests: [msve]
models: []
paths: 0`

// The first steps multiply the error by 10¹⁰⁰ and more. In 300 digits, msve then ends at 2.8e10 and at 978.4.
func TestAnExactValueIsNotGivenAfterABlowUp(t *testing.T) {
	t.Parallel()
	set := run(t, Options{}, blowUp)
	requireNear(t, "the best", set.Ranking[0].Mean, 978.4, 0.05)
	if lost := set.Ranking[1]; lost.Alpha != 256 || lost.Mean != nil {
		t.Errorf("the other row is %+v", lost)
	}
}

func TestErrorBarsStayAwayUntilABlowUpHasPassed(t *testing.T) {
	t.Parallel()
	set := run(t, Options{}, blowUp, "stepsizes=32", "tests=[var(theta1)]", "models=[sde]", "paths=4096", "exact=true")
	if !agrees(set) || lists.Last(curveOf(set, "sde", "var(theta1)")).Stderr == nil {
		t.Errorf("the self-check is worst at %s, or the last step has no error bar", set.Problems[0].CheckWhere)
	}
}
