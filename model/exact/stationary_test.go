package exact

import (
	"math"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/algorithm"
	"github.com/tdsde/tdsde/model/diffusion"
	"github.com/tdsde/tdsde/model/exact/internal/longrun"
	"github.com/tdsde/tdsde/model/exact/internal/stationary"
	. "github.com/tdsde/tdsde/model/exact/testdata/fixture" //nolint:revive // they read as local helpers
)

var noisy = []model.Process{model.TD, model.SDE, diffusion.IID, diffusion.OU, diffusion.Corrected}

func limitOf(t *testing.T, s *model.System, process model.Process, degree int) float64 {
	t.Helper()
	limit, known := StabilityLimit(s, process, degree)
	if !known {
		t.Fatalf("the limit of %s at degree %d is not known", process, degree)
	}
	return limit
}

func TestThreeStateStationaryFigures(t *testing.T) {
	t.Parallel()
	s := ThreeState(t)
	for alpha, row := range floors {
		for i, process := range noisy {
			Near(t, stationaryOf(t, s, process, alpha, "sqerr")[0].Value, row[i], 1e-8, alpha, process)
		}
	}
	Near(t, stationaryOf(t, s, diffusion.ODE, 0.1, "sqerr")[0].Value, 0, 0)
	for i, want := range []float64{-0.79404085413, 0.101383611201} {
		Near(t, StationaryBias(s)[i], want, 1e-10, "bias")
	}
	Near(t, stationaryOf(t, s, model.TD, 1e-7, "theta1")[0].Value, -0.79404085413e-7, 1e-6, "TD's mean")
	Near(t, limitOf(t, s, model.TD, 2), 1.98356133923, 1e-7)
	Near(t, limitOf(t, s, model.SDE, 2), 2.81681280507, 1e-7)
}

func TestTwoStateFigures(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		flip    float64
		process model.Process
		degree  int
		limit   float64
	}{
		{0.5, model.TD, 2, 0.8218}, {0.5, model.SDE, 2, 12.99}, {0.003, model.TD, 2, 4.967},
		{0.003, model.SDE, 2, 0.0672},
		{0.01, model.SDE, 2, 0.2283}, {0.01, diffusion.Corrected, 2, 0.1171}, {0.01, model.SDE, 4, 0.0761},
	} {
		Near(t, limitOf(t, TwoState(t, c.flip), c.process, c.degree), c.limit, 1e-3, c)
	}

	s := TwoState(t, 0.01)
	v := stationaryOf(t, s, model.SDE, 0.25, "sqerr", "theta1")
	if !math.IsNaN(v[0].Value) || v[0].Reason.Kind != Unstable || v[1] != (StationaryValue{}) {
		t.Errorf("at α = 1/4: %v", v)
	}
	Near(t, stationaryOf(t, s, model.SDE, 0.125, "sqerr")[0].Value, 78.063, 1e-5)
	if isStable, known := Stable(s, model.SDE, 0.125, 4); isStable || !known {
		t.Errorf("the fourth moment at α = 1/8: stable %v, known %v", isStable, known)
	}
}

func TestStationaryTestsAreSkippedOneByOne(t *testing.T) {
	t.Parallel()
	s := ThreeState(t)
	tests := ParseTests(t, s, "sqerr", "sqerr^2", "sqrt(sqerr)")
	values, err := Stationary(t.Context(), s, model.TD, 0.125, tests, StationaryCost(s, model.TD, 0.125, 2))
	if err != nil || values[0] != stationaryOf(t, s, model.TD, 0.125, "sqerr^2", "sqerr")[1] ||
		!math.IsNaN(values[1].Value) || !strings.Contains(values[1].Reason.String(), "would take") ||
		values[2].Reason.Kind != NotPolynomial {
		t.Errorf("%v, %v", values, err)
	}
}

// Package discrete checks that this chain is smoothed.
func TestALargeQuickChainHasItsStationaryValues(t *testing.T) {
	t.Parallel()
	SkipIfShort(t)
	const alpha = 1e-6
	s := System(t, RandomProblem(Seeded(5), 600, 5, 2), model.Setup{})
	values := stationaryOf(t, s, model.TD, alpha, "err1", "sqerr")
	Near(t, values[0].Value, alpha*StationaryBias(s)[0], 1e-4)
	Near(t, values[1].Value, alpha*mat.Trace(s.Sigma()), 1e-4)
}

func TestConstantNoiseHasNoLimit(t *testing.T) {
	t.Parallel()
	s := System(t, ConstantFeature(0.1, 0), model.Setup{})
	Near(t, stationaryOf(t, s, model.TD, 1e-6, "sqerr")[0].Value, 9e-6, 1e-4)
	Near(t, limitOf(t, s, model.TD, 2), 4, 1e-4, "|1 − α/2| = 1")
	for _, name := range diffusion.Models() {
		if limit := limitOf(t, s, name, 2); !math.IsInf(limit, 1) {
			t.Errorf("%s: %g", name, limit)
		}
	}
}

// The problems include periodic chains (one outcome a state) and dependent features.
func TestStationaryValuesAreTheLongRun(t *testing.T) {
	t.Parallel()
	texts := []string{"theta1", "var(theta1 - theta2)", "msve", "theta1*theta2^2", "sqerr^2"}
	for seed := range Cases(6) {
		s := System(t, RandomProblem(Seeded(seed), 2+seed%2, 1+seed%3, 2+(seed+1)%2), model.Setup{AtFixedPoint: true})
		alpha := limitOf(t, s, model.TD, 4) / 8
		for _, name := range noisy[1:] {
			alpha = min(alpha, limitOf(t, s, name, 4)/2)
		}
		r := request(t, s, alpha, min(50/s.DecayRate, 2e4*alpha), texts...)
		if float64(r.recording().Last())*alpha*s.DecayRate < 40 {
			t.Fatalf("seed %d relaxes too slowly", seed)
		}
		means := solved(t, r).Means
		for _, process := range noisy {
			for i, v := range stationaryOf(t, s, process, alpha, texts...) {
				want := zeroIfLost(final(means[process][i]), means[process][i].Reason)
				if !(math.Abs(zeroIfLost(v.Value, v.Reason)-want) < 1e-8*(1+math.Abs(want))) {
					t.Errorf("seed %d, %s, %s: %v, but the long run gives %g", seed, process, texts[i], v, want)
				}
			}
		}
	}
}

// Each value of a corridor is updated once an episode, by the factor 1 − α.
func TestLimitOfADeterministicEpisode(t *testing.T) {
	t.Parallel()
	const states = 5
	p := &model.Problem{States: states}
	for s := range states {
		discount := float64(min(1, states-1-s))
		p.Outcomes = append(p.Outcomes, model.Outcome{From: s, To: (s + 1) % states, Probability: 1, Reward: -1,
			Discount: discount})
	}
	for _, degree := range []int{1, 2} {
		Near(t, limitOf(t, System(t, p, model.Setup{}), model.TD, degree), 2, 1e-5, degree)
	}
}

func TestDependentFeaturesKeepTheLimitsAndValues(t *testing.T) {
	t.Parallel()
	// Splitting a feature into 0.6 and 0.8 of itself is a rotation.
	plain := ThreeState(t)
	split := System(t, ThreeStateWith([]float64{0.6, 0.8, 0}, []float64{0, 0, 1}, []float64{0.48, 0.64, -0.6}),
		model.Setup{})
	for _, process := range []model.Process{model.TD, model.SDE} {
		Near(t, limitOf(t, split, process, 2), limitOf(t, plain, process, 2), 1e-7, process)
		Near(t, stationaryOf(t, split, process, 0.125, "sqerr^2")[0].Value,
			stationaryOf(t, plain, process, 0.125, "sqerr^2")[0].Value, 1e-10, process)
	}
	Near(t, StationaryBias(split)[1], 0.8*StationaryBias(plain)[0], 1e-10)
}

func TestTransientStatesChangeNoStationaryValue(t *testing.T) {
	t.Parallel()
	p := ChainOf([][]float64{{0.5, 0.5, 0}, {0, 0.9, 0.1}, {0, 0.1, 0.9}}, [][]float64{{7}, {1}, {-1}}, 0, 0.9,
		[]float64{30, 5}, []float64{1, 0}, []float64{2, 0})
	entered, plain := System(t, p, model.Setup{Start: []float64{1, 0, 0}}), TwoState(t, 0.1)
	for _, process := range []model.Process{model.TD, model.SDE, diffusion.Corrected} {
		Near(t, stationaryOf(t, entered, process, 0.05, "sqerr")[0].Value,
			stationaryOf(t, plain, process, 0.05, "sqerr")[0].Value, 1e-10, process)
		Near(t, limitOf(t, entered, process, 2), limitOf(t, plain, process, 2), 1e-6, process)
	}
}

func TestStabilityBeyondTheExactTest(t *testing.T) {
	t.Parallel()
	SkipIfShort(t)
	s := System(t, RandomProblem(Seeded(3), 14, 2, 10), model.Setup{})
	for _, process := range []model.Process{model.TD, model.SDE} {
		if cost := stationary.New(s, process, 1).SolveCost(12); cost < longrun.StabilityBudget {
			t.Fatalf("the exact test costs only %g", cost)
		}
		for alpha, want := range map[float64]bool{1e-4: true, 50: false} {
			if isStable, known := Stable(s, process, alpha, 12); isStable != want || !known {
				t.Errorf("%s at α = %g: stable %v, known %v", process, alpha, isStable, known)
			}
		}
	}
}

func zeroIfLost(value float64, why Reason) float64 {
	if math.IsNaN(value) && why.Kind == FewDigits {
		return 0
	}
	return value
}

func TestAnAverageTendsToTheStationaryMean(t *testing.T) {
	t.Parallel()
	const alpha = 0x1p-4
	for iterate, want := range map[model.Iterate]float64{model.Average: -0.050068, model.Extrapolated: 0.00095582} {
		s := Varied(t, algorithm.TD{}, model.Setup{Iterate: iterate})
		values := stationaryOf(t, s, model.TD, alpha, "err1", "err1^2", "var(theta1)")
		Near(t, values[0].Value, want, 1e-5, iterate)
		Near(t, values[1].Value, want*want, 2e-5, iterate)
		Near(t, values[2].Value, 0, 0, iterate)
		Near(t, final(solved(t, request(t, s, alpha, 1e9, "err1")).Means[model.TD][0]), want, 1e-4, iterate,
			"in the long run")
	}
}
