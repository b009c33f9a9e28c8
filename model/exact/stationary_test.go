package exact

import (
	"math"
	"math/cmplx"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/algorithm"
	"github.com/tdsde/tdsde/model/diffusion"
)

var noisy = []model.Process{model.TD, model.SDE, diffusion.IID, diffusion.OU, diffusion.Corrected}

func unlimited(t *testing.T) *allowance { return newAllowance(t.Context(), math.Inf(1)) }

func limitOf(t *testing.T, s *model.System, process model.Process, degree int) float64 {
	t.Helper()
	limit, known := StabilityLimit(s, process, degree)
	if !known {
		t.Fatalf("the limit of %s at degree %d is not known", process, degree)
	}
	return limit
}

func TestThreeStateStationaryFigures(t *testing.T) {
	s := threeState(t)
	for alpha, row := range floors {
		for i, process := range noisy {
			near(t, stationaryOf(t, s, process, alpha, "sqerr")[0].Value, row[i], 1e-8, alpha, process)
		}
	}
	near(t, stationaryOf(t, s, diffusion.ODE, 0.1, "sqerr")[0].Value, 0, 0)
	for i, want := range []float64{-0.79404085413, 0.101383611201} {
		near(t, StationaryBias(s)[i], want, 1e-10, "bias")
	}
	near(t, stationaryOf(t, s, model.TD, 1e-7, "theta1")[0].Value, -0.79404085413e-7, 1e-6, "TD's mean")
	near(t, limitOf(t, s, model.TD, 2), 1.98356133923, 1e-7)
	near(t, limitOf(t, s, model.SDE, 2), 2.81681280507, 1e-7)
}

func TestTwoStateFigures(t *testing.T) {
	for _, c := range []struct {
		flip    float64
		process model.Process
		degree  int
		limit   float64
	}{
		{0.5, model.TD, 2, 0.8218}, {0.5, model.SDE, 2, 12.99}, {0.003, model.TD, 2, 4.967}, {0.003, model.SDE, 2, 0.0672},
		{0.01, model.SDE, 2, 0.2283}, {0.01, diffusion.Corrected, 2, 0.1171}, {0.01, model.SDE, 4, 0.0761},
	} {
		near(t, limitOf(t, twoState(t, c.flip), c.process, c.degree), c.limit, 1e-3, c)
	}

	s := twoState(t, 0.01)
	v := stationaryOf(t, s, model.SDE, 0.25, "sqerr", "theta1")
	if !math.IsNaN(v[0].Value) || v[0].Reason.Kind != Unstable || v[1] != (StationaryValue{}) {
		t.Errorf("at α = 1/4: %v", v)
	}
	near(t, stationaryOf(t, s, model.SDE, 0.125, "sqerr")[0].Value, 78.063, 1e-5)
	if isStable, known := Stable(s, model.SDE, 0.125, 4); isStable || !known {
		t.Errorf("the fourth moment at α = 1/8: stable %v, known %v", isStable, known)
	}
}

func TestStationaryTestsAreSkippedOneByOne(t *testing.T) {
	s := threeState(t)
	tests := parseTests(t, s, "sqerr", "sqerr^2", "sqrt(sqerr)")
	values, err := Stationary(t.Context(), s, model.TD, 0.125, tests, StationaryCost(s, model.TD, 0.125, 2))
	if err != nil || values[0] != stationaryOf(t, s, model.TD, 0.125, "sqerr^2", "sqerr")[1] ||
		!math.IsNaN(values[1].Value) || !strings.Contains(values[1].Reason.String(), "would take") || values[2].Reason.Kind != NotPolynomial {
		t.Errorf("%v, %v", values, err)
	}
}

// These are too large for a direct solve, so they take the Lyapunov, diagonal and
// sweeping preconditioners.
func TestLargeBalancesAreFixedPointsOfAStep(t *testing.T) {
	skipIfShort(t)
	for _, c := range []struct {
		states, degree int
		alpha          float64
	}{{24, 2, 0.05}, {24, 2, 0.9}, {12, 3, 0.05}} {
		f := recurrentFrame(system(t, randomProblem(seeded(2), c.states, 3, 0), model.Setup{}))
		e := equilibrium{dynamics: newDynamics(f, model.TD, c.alpha), ctx: t.Context(), work: unlimited(t)}
		if _, reason := e.lawTo(c.degree, math.Inf(1)); reason.Kind != Known {
			t.Fatal(c, reason)
		}
		next, moments := table(c.states, e.basis.count()), slices.Collect(slices.Chunk(e.moments, e.basis.count()))
		newJump(f, truncation{degree: c.degree}, 1, c.alpha).apply(next, moments, true)
		for s, row := range next {
			if !floats.EqualApprox(row, moments[s], 1e-11) {
				t.Errorf("%v: a step changes the moments of state %d", c, s)
			}
		}
	}
}

func TestALargeQuickChainIsSmoothed(t *testing.T) {
	skipIfShort(t)
	const alpha = 1e-6
	s := system(t, randomProblem(seeded(5), 600, 5, 2), model.Setup{})
	if recurrentFrame(s).smoothingSteps(3) == 0 {
		t.Fatal("the Poisson equation is solved")
	}
	values := stationaryOf(t, s, model.TD, alpha, "err1", "sqerr")
	near(t, values[0].Value, alpha*StationaryBias(s)[0], 1e-4)
	near(t, values[1].Value, alpha*mat.Trace(s.Sigma()), 1e-4)
}

func TestConstantNoiseHasNoLimit(t *testing.T) {
	s := system(t, constantFeature(0.1, 0), model.Setup{})
	near(t, stationaryOf(t, s, model.TD, 1e-6, "sqerr")[0].Value, 9e-6, 1e-4)
	near(t, limitOf(t, s, model.TD, 2), 4, 1e-4, "|1 − α/2| = 1")
	for _, name := range diffusion.Models() {
		if limit := limitOf(t, s, name, 2); !math.IsInf(limit, 1) {
			t.Errorf("%s: %g", name, limit)
		}
	}
}

// The problems include periodic chains (one outcome a state) and dependent features.
func TestStationaryValuesAreTheLongRun(t *testing.T) {
	texts := []string{"theta1", "var(theta1 - theta2)", "msve", "theta1*theta2^2", "sqerr^2"}
	for seed := range cases(6) {
		s := system(t, randomProblem(seeded(seed), 2+seed%2, 1+seed%3, 2+(seed+1)%2), model.Setup{AtFixedPoint: true})
		alpha := limitOf(t, s, model.TD, 4) / 8
		for _, name := range noisy[1:] {
			alpha = min(alpha, limitOf(t, s, name, 4)/2)
		}
		r := request(t, s, alpha, min(50/s.DecayRate, 2e4*alpha), texts...)
		if float64(r.last())*alpha*s.DecayRate < 40 {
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

func eigenVerdict(t *testing.T, p dynamics, degree int) verdict {
	var eigen mat.Eigen
	if !eigen.Factorize(p.balance(degree).stepMatrix(), mat.EigenNone) {
		t.Fatal("no eigenvalues")
	}
	for _, value := range eigen.Values(nil) {
		if (p.process == model.TD && cmplx.Abs(value) >= 1) || (p.process != model.TD && real(value) >= 0) {
			return unstable
		}
	}
	return stable
}

// Each value of a corridor is updated once an episode, by the factor 1 − α.
func TestLimitOfADeterministicEpisode(t *testing.T) {
	const states = 5
	p := &model.Problem{States: states}
	for s := range states {
		discount := float64(min(1, states-1-s))
		p.Outcomes = append(p.Outcomes, model.Outcome{From: s, To: (s + 1) % states, Probability: 1, Reward: -1, Discount: discount})
	}
	for _, degree := range []int{1, 2} {
		near(t, limitOf(t, system(t, p, model.Setup{}), model.TD, degree), 2, 1e-5, degree)
	}
}

// Deterministic tabular problems are left out: their eigenvalues are defective.
func TestLimitsAreWhereAnEigenvalueCrosses(t *testing.T) {
	for seed := range cases(12) {
		s := system(t, randomProblem(seeded(seed), 2+seed%3, 2-seed%4%2, seed%4), model.Setup{})
		for _, name := range []model.Process{model.TD, model.SDE, diffusion.Corrected} {
			for _, degree := range []int{1, 2, 3, 4} {
				if s.N*s.D > 9 && degree > 2 {
					continue
				}
				limit := limitOf(t, s, name, degree)
				if math.IsInf(limit, 1) {
					continue
				}
				for factor, want := range map[float64]verdict{0.3: stable, 0.999: stable, 1.001: unstable} {
					got := eigenVerdict(t, newDynamics(recurrentFrame(s), name, factor*limit), degree)
					if got != want && (degree != 3 || want == stable) { // degree 2 may go first
						t.Errorf("seed %d, %s, degree %d: at %g of the limit %g the eigenvalues say %v", seed, name, degree, factor, limit, got)
					}
				}
			}
		}
	}
}

func TestSufficientConditionsAreSoundAndUseful(t *testing.T) {
	for seed := range cases(12) {
		s := system(t, randomProblem(seeded(seed), 3+seed%2, 2, seed%3), model.Setup{})
		for _, name := range []model.Process{model.TD, model.SDE} {
			for _, degree := range []int{2, 4, 6} {
				if s.D > 2 && degree > 4 {
					continue
				}
				limit := limitOf(t, s, name, degree)
				holds := func(alpha float64) bool {
					return newDynamics(recurrentFrame(s), name, alpha).surelyStable(degree, unlimited(t))
				}
				if holds(1.001*limit) || !holds(limit/200) {
					t.Errorf("seed %d, %s, degree %d, limit %g: holds above it %v, far below it %v",
						seed, name, degree, limit, holds(1.001*limit), holds(limit/200))
				}
			}
		}
	}
}

func TestDependentFeaturesKeepTheLimitsAndValues(t *testing.T) {
	// Splitting a feature into 0.6 and 0.8 of itself is a rotation.
	plain := threeState(t)
	split := system(t, threeStateWith([]float64{0.6, 0.8, 0}, []float64{0, 0, 1}, []float64{0.48, 0.64, -0.6}), model.Setup{})
	for _, process := range []model.Process{model.TD, model.SDE} {
		near(t, limitOf(t, split, process, 2), limitOf(t, plain, process, 2), 1e-7, process)
		near(t, stationaryOf(t, split, process, 0.125, "sqerr^2")[0].Value,
			stationaryOf(t, plain, process, 0.125, "sqerr^2")[0].Value, 1e-10, process)
	}
	near(t, StationaryBias(split)[1], 0.8*StationaryBias(plain)[0], 1e-10)
}

func TestTransientStatesChangeNoStationaryValue(t *testing.T) {
	p := chainOf([][]float64{{0.5, 0.5, 0}, {0, 0.9, 0.1}, {0, 0.1, 0.9}}, [][]float64{{7}, {1}, {-1}}, 0, 0.9,
		[]float64{30, 5}, []float64{1, 0}, []float64{2, 0})
	entered, plain := system(t, p, model.Setup{Start: []float64{1, 0, 0}}), twoState(t, 0.1)
	for _, process := range []model.Process{model.TD, model.SDE, diffusion.Corrected} {
		near(t, stationaryOf(t, entered, process, 0.05, "sqerr")[0].Value,
			stationaryOf(t, plain, process, 0.05, "sqerr")[0].Value, 1e-10, process)
		near(t, limitOf(t, entered, process, 2), limitOf(t, plain, process, 2), 1e-6, process)
	}
}

func TestStabilityBeyondTheExactTest(t *testing.T) {
	skipIfShort(t)
	s := system(t, randomProblem(seeded(3), 14, 2, 10), model.Setup{})
	for _, process := range []model.Process{model.TD, model.SDE} {
		if cost := newDynamics(recurrentFrame(s), process, 1).solveCost(12); cost < stableCap {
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
	const alpha = 0x1p-4
	for iterate, want := range map[model.Iterate]float64{model.Average: -0.050068, model.Extrapolated: 0.00095582} {
		s := varied(t, algorithm.TD{}, model.Setup{Iterate: iterate})
		values := stationaryOf(t, s, model.TD, alpha, "err1", "err1^2", "var(theta1)")
		near(t, values[0].Value, want, 1e-5, iterate)
		near(t, values[1].Value, want*want, 2e-5, iterate)
		near(t, values[2].Value, 0, 0, iterate)
		near(t, final(solved(t, request(t, s, alpha, 1e9, "err1")).Means[model.TD][0]), want, 1e-4, iterate, "in the long run")
	}
}
