package tabulate_test

import (
	"fmt"
	"testing"

	"github.com/tdsde/tdsde/runner/tables"
)

func TestThePathsThatAreAdvisedSettleTheVerdict(t *testing.T) {
	t.Parallel()
	advised := 0
	for seed := range 2 {
		settings := []string{
			"stepsizes={from: 2^-3, to: 2^-5}",
			"variance_reduction=false",
			"models=[sde]",
			"tests=[theta1]",
			fmt.Sprint("seed=", seed),
		}
		r := rate(t, run(t, threeState, append(settings, "paths=200")...), "sde", "theta1", tables.Simulated)
		if r.Reason != tables.ReasonPaths {
			continue
		}
		advised++
		again := run(t, threeState, append(settings, fmt.Sprintf("paths=%.0f", *r.PathsNeeded))...)
		requireVerdict(t, rate(t, again, "sde", "theta1", tables.Simulated), "consistent")
	}
	if advised == 0 {
		t.Error("200 paths were always enough")
	}
}

func TestPathsGrowOnlyWhereAVerdictNeedsThem(t *testing.T) {
	t.Parallel()
	skipIfShort(t)
	most := func(set *tables.Set) (paths int64) {
		for _, m := range set.Moments {
			paths = max(paths, m.Paths)
		}
		return paths
	}
	settings := []string{"stepsizes={from: 2^-3, to: 2^-7}", "models=[sde]"}
	easy := run(t, threeState, append(settings, "tests=[theta1]")...)
	hard := run(t, threeState, append(settings, "tests=[theta2^4]")...)
	if most(easy) != 1<<14 || most(hard) <= 1<<14 {
		t.Errorf("the easy test took %d paths and the hard one %d", most(easy), most(hard))
	}
	requireVerdict(t, rate(t, hard, "sde", "theta2^4", tables.Simulated), "consistent")
}

func TestUnstableMomentsTakeAwayTheErrorBarWhetherOrNotItMissed(t *testing.T) {
	t.Parallel()
	set := run(t, "problem: {preset: two-state, flip: 0.01}",
		"stepsizes=[1/8, 1/16]", "horizon=1", "models=[sde]", "paths=4096", "floor=false", "tests=[sqerr]")
	heavy, light := moment(t, set, "sde", "sqerr", 0.125, 8), moment(t, set, "sde", "sqerr", 0.0625, 16)
	if heavy.Mean == nil || heavy.Stderr != nil || light.Stderr == nil || light.SchemeBias == nil {
		t.Errorf("got %+v and %+v", heavy, light)
	}
	if p := set.Problems[0]; *p.CheckLeftOut != 8 || *p.CheckSDE != 16 || *p.CheckTD != 24 {
		t.Errorf("compared %d of TD's values and %d of the SDE's, and left out %d", *p.CheckTD, *p.CheckSDE,
			*p.CheckLeftOut)
	}
}

func TestATraceWithoutNoisePassesTheSelfCheck(t *testing.T) {
	t.Parallel()
	set := run(t, "{problem: {transitions: [[1]], rewards: 1, discount: 0.9}, algorithm: etd, floor: false}",
		"paths=256", "stepsizes=[0.05, 0.025, 0.0125]", "horizon=1")
	requireAgreement(t, set)
}

func TestANoiseThatIsZeroButForRoundingPassesTheSelfCheck(t *testing.T) {
	t.Parallel()
	const cycle = `{problem: {transitions: [[0, 1, 0], [0, 0, 1], [1, 0, 0]], rewards: [0.3, -0.7, 1.1],
		features: [[0.4], [0.9], [3]], discount: 0.9}}`
	set := run(t, cycle, "algorithm=etd", "initial=fixed-point", "stepsizes=[2^-11]", "steps=1", "paths=256",
		"floor=false")
	requireAgreement(t, set)
}

func TestBairdsExampleHasAnOrderButNoFloor(t *testing.T) {
	t.Parallel()
	set := run(t, "problem: baird", "models=[sde]", "paths=0", "tests=[theta1]")
	for _, r := range set.Rates {
		if r.Source == tables.Exact {
			requireVerdict(t, r, "consistent")
		}
	}
	if f := set.Floors[0]; !set.Problems[0].Unstable || f.Exact != nil || f.Predicted != nil {
		t.Errorf("got %+v", f)
	}
	for _, m := range run(t, "problem: baird", "algorithm=etd", "paths=64", "exact=false", "stepsizes=[2^-8]").Moments {
		if m.Step > 16 && (m.Stderr != nil || m.Low != nil) {
			t.Fatalf("etd has the error bar of %+v", m)
		}
	}
}

func TestTimeUnderAScheduleIsTheSumOfTheStepsizes(t *testing.T) {
	t.Parallel()
	set := run(t, threeState, "schedule={power: 1, steps: 1}", "stepsizes=[1/8]", "paths=0", "models=[]",
		"tests=[theta1]")
	requireNear(t, "the time", new(moment(t, set, "td", "theta1", 0.125, 3).Time), (1+1.0/2+1.0/3)/8, 1e-15)
}
