package exact

import (
	"context"
	"errors"
	"fmt"
	"math"
	"runtime"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/algorithm"
	"github.com/tdsde/tdsde/model/diffusion"
	"github.com/tdsde/tdsde/model/exact/internal/rankone"
	. "github.com/tdsde/tdsde/model/exact/testdata/fixture" //nolint:revive // they read as local helpers
	"github.com/tdsde/tdsde/model/internal/numeric"
)

func TestThreeStateMatchesReference(t *testing.T) {
	t.Parallel()
	s := ThreeState(t)
	for alpha := range floors {
		r := request(t, s, alpha, 8, referenceTests...)
		solution := solved(t, r)
		for i, test := range r.Tests {
			for _, row := range meansAtHorizon {
				if row.alpha == alpha {
					Near(t, final(solution.Means[row.process][i])+test.Offset, row.values[i], 1e-8, alpha, row.process,
						test.Name)
				}
			}
			for _, row := range weakErrors {
				if row.alpha == alpha {
					Near(t, solution.Errors[row.process][i].Max, row.values[i], 1e-5, "error", alpha, row.process,
						test.Name)
				}
			}
		}
	}
}

func TestTDMatchesAllShortPaths(t *testing.T) {
	t.Parallel()
	for seed := range Cases(40) {
		r := Seeded(seed)
		states := 2 + r.IntN(3)
		p, setup := RandomProblem(r, states, 1+r.IntN(2), []int{0, 2, 3}[r.IntN(3)]),
			model.Setup{AtFixedPoint: seed%5 == 4}
		if seed%2 == 0 { // start in a new, transient state
			p.States++
			p.Outcomes = append(p.Outcomes,
				model.Outcome{From: states, To: states, Probability: 0.4, Reward: 2, Discount: 0.9},
				model.Outcome{From: states, To: 0, Probability: 0.6, RewardStd: 1, Discount: 0.5})
			if p.Features != nil {
				p.Features = p.Features.Grow(1, 0).(*mat.Dense)
				p.Features.Set(states, 1, 1.5)
			}
			setup.Start = make([]float64, p.States)
			setup.Start[states] = 1
		}
		checkByEnumeration(t, request(t, System(t, p, setup), 0.25, 1,
			"theta2", "sqerr", "msve", "var(theta1 - 2*value(1))", "theta1*err2^2", "(theta1 + theta2)^4 - sqerr^2",
			"theta1^5"))
	}
}

func TestRangesOfTargetsMatchAllShortPaths(t *testing.T) {
	t.Parallel()
	const states, reach = 16, 13
	p := &model.Problem{States: states, Features: mat.NewDense(states, 2, nil)}
	for from := range states {
		p.Features.Set(from, from/8, 1)
		for jump := range reach {
			to := (from + jump) % states
			p.Outcomes = append(p.Outcomes, model.Outcome{From: from, To: to, Probability: 1. / reach,
				Reward: float64(from % 3), Discount: 0.8})
		}
	}
	start := make([]float64, states)
	start[5] = 1
	s := System(t, p, model.Setup{Start: start})
	if !rankone.Whole(s).Counts.HasRanges {
		t.Fatal("no range was found")
	}
	checkByEnumeration(t, request(t, s, 0.5, 1.5, "theta1", "var(theta2)", "theta1^2*theta2"))
}

func TestOrders(t *testing.T) {
	t.Parallel()
	SkipIfShort(t)
	s := ThreeState(t)
	coarse := solved(t, request(t, s, 0x1p-13, 2, "theta1", "var(theta1)"))
	fine := solved(t, request(t, s, 0x1p-14, 2, "theta1", "var(theta1)"))
	for name, orders := range map[model.Process][2]float64{
		model.SDE: {1, 2}, diffusion.ODE: {1, 1}, diffusion.IID: {1, 1}, diffusion.OU: {1, 1},
		diffusion.Corrected: {2, 2},
	} {
		for i, order := range orders {
			Near(t, math.Log2(coarse.Errors[name][i].Max/fine.Errors[name][i].Max), order, 0.005, name, i)
		}
	}
}

func TestCorrectedBeginsAtItsShiftedPoint(t *testing.T) {
	t.Parallel()
	s := System(t, ThreeState(t).Source.Problem, model.Setup{Start: []float64{0, 1, 0}})
	var late [2]float64
	for i, alpha := range []float64{0x1p-8, 0x1p-9} {
		means := solved(t, request(t, s, alpha, 2, "theta1")).Means
		Near(t, means[diffusion.Corrected][0].Values[0]-means[model.TD][0].Values[0], alpha*s.StartShift()[0], 1e-10)
		late[i] = final(means[diffusion.Corrected][0]) - final(means[model.TD][0])
	}
	Near(t, late[0]/late[1], 4, 0.03, "order 2 once the chain has mixed")
}

func TestVanishingErrors(t *testing.T) {
	t.Parallel()
	for _, flip := range []float64{0.1, 0.003, 0.7} {
		for _, offset := range []float64{0, 1.0 / 3, 1e8} {
			s := System(t, ConstantFeature(flip, offset), model.Setup{AtFixedPoint: true})
			for _, alpha := range []float64{0.3, 0x1p-9} {
				for name, errors := range solved(t, request(t, s, alpha, 8, "theta1", "err1^3", "var(theta1)")).Errors {
					if !errors[0].Vanishing || !errors[1].Vanishing || errors[2].Vanishing {
						t.Errorf("flip %g, offset %g, α = %g, %s: %+v", flip, offset, alpha, name, errors)
					}
				}
			}
		}
	}
	// With no noise at all there is no variance, although the mean has an error.
	still := System(t, ChainOf([][]float64{{1}}, [][]float64{{3}}, 0, 0.9, []float64{0.7}), model.Setup{})
	errors := solved(t, request(t, still, 0.01, 50, "var(theta1)", "theta1")).Errors[model.SDE]
	if !errors[0].Vanishing || errors[1].Vanishing {
		t.Errorf("%+v", errors)
	}
}

func TestLargeRewardsKeepTheVarianceGap(t *testing.T) {
	t.Parallel()
	gap := func(offset float64) float64 {
		s := System(t, ConstantFeature(0.1, offset), model.Setup{})
		return solved(t, request(t, s, 0x1p-10, 4, "var(theta1)")).Errors[model.SDE][0].Max
	}
	Near(t, gap(1e8), gap(0), 1e-4)
}

func TestBitsDependOnNothingElseAskedFor(t *testing.T) {
	t.Parallel()
	s := ThreeState(t)
	all := request(t, s, 0x1p-6, 8, "var(theta1)", "theta1", "theta2^6")
	want := solved(t, all)
	for i := range 2 {
		alone := all
		alone.Tests, alone.Models = all.Tests[i:i+1], []model.Process{diffusion.IID}
		got := solved(t, alone)
		if !slices.Equal(got.Means[model.TD][0].Values, want.Means[model.TD][i].Values) ||
			!slices.Equal(got.Means[diffusion.IID][0].Values, want.Means[diffusion.IID][i].Values) ||
			got.Errors[diffusion.IID][0] != want.Errors[diffusion.IID][i] {
			t.Errorf("%s changes with what else is asked for", all.Tests[i].Name)
		}
	}
}

func TestTestsAreSkippedOneByOne(t *testing.T) {
	t.Parallel()
	s := System(t, RandomProblem(Seeded(1), 30, 2, 0), model.Setup{})
	r := request(t, s, 0.25, 4, "theta1", "abs(theta1)", "theta1^4", "sqerr^8")
	if cost := SolveCost(r); !math.IsInf(cost, 1) {
		t.Errorf("degree 16 in 30 dimensions costs %g", cost)
	}
	r.Budget = 1e7
	if cost := SolveCost(r); cost > r.Budget {
		t.Errorf("what fits the budget costs %g", cost)
	}
	solution := solved(t, r)
	for i, reason := range []string{"", "abs or sqrt", "would take", "1 GiB"} {
		curve, weak := solution.Means[model.SDE][i], solution.Errors[model.SDE][i]
		skipped := reason != ""
		if !strings.Contains(curve.Reason.String(), reason) || weak.Reason != curve.Reason ||
			math.IsNaN(final(curve)) != skipped || math.IsNaN(weak.Max) != skipped {
			t.Errorf("%s: %v, %+v", r.Tests[i].Name, curve, weak)
		}
	}
}

func TestALongHorizonEndsAtTheStationaryValue(t *testing.T) {
	t.Parallel()
	SkipIfShort(t)
	s := ThreeState(t)
	means := solved(t, request(t, s, 0.125, 6000, "sqerr")).Means
	for i, process := range noisy {
		Near(t, final(means[process][0]), floors[0.125][i], 1e-8, process)
	}
}

func TestOverflowIsUnknown(t *testing.T) {
	t.Parallel()
	SkipIfShort(t)
	solution := solved(t, request(t, ThreeState(t), 4, 20000, "theta1^4", "theta1"))
	for _, process := range []model.Process{model.TD, model.SDE} {
		if curve := solution.Means[process][0]; !numeric.Finite(curve.Values[3]) || !math.IsNaN(final(curve)) ||
			curve.Reason.Kind != Overflow {
			t.Errorf("%s: %v", process, curve)
		}
	}
	if weak := solution.Errors[diffusion.ODE][0]; !math.IsNaN(weak.Max) ||
		!strings.Contains(weak.Reason.String(), "of td overflow") {
		t.Errorf("%+v", weak)
	}
	if curve := solution.Means[model.SDE][1]; curve.Reason.String() != "" || math.Abs(final(curve)) > 1e-100 {
		t.Errorf("the SDE's mean should decay: %v", curve)
	}
}

func TestCancellation(t *testing.T) {
	t.Parallel()
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	r := request(t, ThreeState(t), 0x1p-30, 8, "sqerr")
	_, solveErr := Solve(ctx, r)
	_, meshErr := SchemeBias(ctx, r, model.SDE, model.NewMesh(r.Steps, 1))
	_, stationaryErr := Stationary(ctx, r.System, model.TD, r.Alpha, r.Tests, r.Budget)
	_, covarianceErr := PredictCovariance(ctx, r, nil)
	for i, err := range []error{solveErr, meshErr, stationaryErr, covarianceErr} {
		if !errors.Is(err, context.Canceled) {
			t.Errorf("call %d: %v", i, err)
		}
	}
}

// The moments are then about a centre that is a step off the mean, so a variance of 0 is found by subtraction.
func TestNoVarianceWithATraceOrOnACycle(t *testing.T) {
	t.Parallel()
	cycle := ChainOf([][]float64{{0, 1}, {1, 0}}, [][]float64{{0, 3}, {-1, 0}}, 0, 0.5, []float64{1}, []float64{0.4})
	for name, s := range map[string]*model.System{
		"trace": SystemOf(t, ChainOf([][]float64{{1}}, [][]float64{{-0.79}}, 0, 0.5, []float64{1}),
			algorithm.TD{Lambda: 0.5}, model.Setup{}),
		"cycle": System(t, cycle, model.Setup{Start: []float64{1, 0}}),
	} {
		for _, alpha := range []float64{0x1p-8, 0x1p-11, 0x1p-16} {
			solution := solved(t, request(t, s, alpha, 0.825, "var(theta1)", "theta1"))
			errors, least := solution.Errors[model.SDE], slices.Min(solution.Means[model.TD][0].Values)
			if !errors[0].Vanishing || errors[1].Vanishing || least < 0 {
				t.Errorf("%s, α = %g: %+v, least variance %g", name, alpha, errors, least)
			}
		}
	}
}

// GTD2's first step moves only w, so the average of θ₀ and θ₁ is sure.
func TestNoSkewnessBeforeThetaHasMoved(t *testing.T) {
	t.Parallel()
	setup := model.Setup{Iterate: model.Average, Sampling: model.Sampling{Independent: true},
		Initial: []float64{0.1, 0.1, 0.1}}
	for seed := range 4 {
		s := SystemOf(t, RandomProblem(Seeded(seed), 4, 3, 3), algorithm.GTD2{Eta: 1}, setup)
		skew := solved(t, request(t, s, 1.0/64, 7.0/64, "skew(theta1)")).Means[model.TD][0].Values
		if !math.IsNaN(skew[2]) || math.IsNaN(skew[3]) {
			t.Errorf("seed %d: %v", seed, skew)
		}
	}
}

func TestTheNumberOfCoresChangesNoBit(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	for name, s := range LargeSteps(t) {
		var results []string
		for _, cores := range []int{1, 16} {
			runtime.GOMAXPROCS(cores)
			means := solved(t, request(t, s, 0.01, 0.1, "sqerr")).Means[model.TD][0].Values
			results = append(results, fmt.Sprintf("%x %x", means, stationaryOf(t, s, model.TD, 0.01, "sqerr")[0].Value))
		}
		if results[0] != results[1] {
			t.Errorf("%s: one core gives\n%s\nand many\n%s", name, results[0], results[1])
		}
	}
}
