package exact

import (
	"context"
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/algorithm"
	"github.com/tdsde/tdsde/model/diffusion"
)

func TestThreeStateMatchesReference(t *testing.T) {
	s := threeState(t)
	for alpha := range floors {
		r := request(t, s, alpha, 8, referenceTests...)
		solution := solved(t, r)
		for i, test := range r.Tests {
			for _, row := range meansAtHorizon {
				if row.alpha == alpha {
					near(t, final(solution.Means[row.process][i])+test.Offset, row.values[i], 1e-8, alpha, row.process, test.Name)
				}
			}
			for _, row := range weakErrors {
				if row.alpha == alpha {
					near(t, solution.Errors[row.process][i].Max, row.values[i], 1e-5, "error", alpha, row.process, test.Name)
				}
			}
		}
	}
}

func TestTDMatchesAllShortPaths(t *testing.T) {
	for seed := range cases(40) {
		r := seeded(seed)
		states := 2 + r.IntN(3)
		p, setup := randomProblem(r, states, 1+r.IntN(2), []int{0, 2, 3}[r.IntN(3)]), model.Setup{AtFixedPoint: seed%5 == 4}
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
		checkByEnumeration(t, request(t, system(t, p, setup), 0.25, 1,
			"theta2", "sqerr", "msve", "var(theta1 - 2*value(1))", "theta1*err2^2", "(theta1 + theta2)^4 - sqerr^2", "theta1^5"))
	}
}

func TestRunsOfTargetsMatchAllShortPaths(t *testing.T) {
	const states, reach = 16, 13
	p := &model.Problem{States: states, Features: mat.NewDense(states, 2, nil)}
	for from := range states {
		p.Features.Set(from, from/8, 1)
		for jump := range reach {
			to := (from + jump) % states
			p.Outcomes = append(p.Outcomes, model.Outcome{From: from, To: to, Probability: 1. / reach, Reward: float64(from % 3), Discount: 0.8})
		}
	}
	start := make([]float64, states)
	start[5] = 1
	s := system(t, p, model.Setup{Start: start})
	if tally := wholeFrame(s).tally; !tally.hasRuns {
		t.Fatal("no run was found")
	}
	checkByEnumeration(t, request(t, s, 0.5, 1.5, "theta1", "var(theta2)", "theta1^2*theta2"))
}

func TestBothNoiseMapsGiveTheCovariance(t *testing.T) {
	setups := []model.Setup{{}, {Iterate: model.Extrapolated}, {Sampling: model.Sampling{Independent: true}}}
	for seed := range cases(18) {
		r := seeded(seed)
		s := system(t, randomProblem(r, 6, 3, seed%4), model.Setup{})
		if other := randomSystem(t, seed, algorithms[seed%len(algorithms)], model.Setup{}); other.Update.Trace == nil {
			s = randomSystem(t, seed, other.Algorithm, setups[seed/2%len(setups)])
		}
		e := make([]float64, s.D)
		for i := range e {
			e[i] = r.NormFloat64()
		}
		for _, name := range []model.Process{model.SDE, diffusion.IID} {
			f, n := wholeFrame(s), s.Noise(name)
			want := pack(nil, n.Covariance(e))
			for _, noise := range []noiseMap{f.tabulatedNoise(n), newChainNoise(f, n.Markov).apply} {
				got := make([]float64, len(want))
				if noise(got, newMonomials(s.D, 2).at(e)); !floats.EqualApprox(got, want, 1e-10) {
					t.Errorf("seed %d, %s: got %v, want %v", seed, name, got, want)
				}
			}
		}
	}
}

func TestOrders(t *testing.T) {
	skipIfShort(t)
	s := threeState(t)
	coarse := solved(t, request(t, s, 0x1p-13, 2, "theta1", "var(theta1)"))
	fine := solved(t, request(t, s, 0x1p-14, 2, "theta1", "var(theta1)"))
	for name, orders := range map[model.Process][2]float64{
		model.SDE: {1, 2}, diffusion.ODE: {1, 1}, diffusion.IID: {1, 1}, diffusion.OU: {1, 1}, diffusion.Corrected: {2, 2},
	} {
		for i, order := range orders {
			near(t, math.Log2(coarse.Errors[name][i].Max/fine.Errors[name][i].Max), order, 0.005, name, i)
		}
	}
}

func TestCorrectedBeginsAtItsShiftedPoint(t *testing.T) {
	s := system(t, threeState(t).Source.Problem, model.Setup{Start: []float64{0, 1, 0}})
	var late [2]float64
	for i, alpha := range []float64{0x1p-8, 0x1p-9} {
		means := solved(t, request(t, s, alpha, 2, "theta1")).Means
		near(t, means[diffusion.Corrected][0].Values[0]-means[model.TD][0].Values[0], alpha*s.StartShift()[0], 1e-10)
		late[i] = final(means[diffusion.Corrected][0]) - final(means[model.TD][0])
	}
	near(t, late[0]/late[1], 4, 0.03, "order 2 once the chain has mixed")
}

func TestVanishingErrors(t *testing.T) {
	for _, flip := range []float64{0.1, 0.003, 0.7} {
		for _, offset := range []float64{0, 1.0 / 3, 1e8} {
			s := system(t, constantFeature(flip, offset), model.Setup{AtFixedPoint: true})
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
	still := system(t, chainOf([][]float64{{1}}, [][]float64{{3}}, 0, 0.9, []float64{0.7}), model.Setup{})
	errors := solved(t, request(t, still, 0.01, 50, "var(theta1)", "theta1")).Errors[model.SDE]
	if !errors[0].Vanishing || errors[1].Vanishing {
		t.Errorf("%+v", errors)
	}
}

func TestLargeRewardsKeepTheVarianceGap(t *testing.T) {
	gap := func(offset float64) float64 {
		s := system(t, constantFeature(0.1, offset), model.Setup{})
		return solved(t, request(t, s, 0x1p-10, 4, "var(theta1)")).Errors[model.SDE][0].Max
	}
	near(t, gap(1e8), gap(0), 1e-4)
}

func TestBitsDependOnNothingElseAskedFor(t *testing.T) {
	s := threeState(t)
	all := request(t, s, 0x1p-6, 8, "var(theta1)", "theta1", "theta2^6")
	want := solved(t, all)
	for i := range 2 {
		alone := all
		alone.Tests, alone.Models = all.Tests[i:i+1], []model.Process{diffusion.IID}
		got := solved(t, alone)
		if !slices.Equal(got.Means[model.TD][0].Values, want.Means[model.TD][i].Values) ||
			!slices.Equal(got.Means[diffusion.IID][0].Values, want.Means[diffusion.IID][i].Values) || got.Errors[diffusion.IID][0] != want.Errors[diffusion.IID][i] {
			t.Errorf("%s changes with what else is asked for", all.Tests[i].Name)
		}
	}
}

func TestTestsAreSkippedOneByOne(t *testing.T) {
	s := system(t, randomProblem(seeded(1), 30, 2, 0), model.Setup{})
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

func TestStepsAllocateNothing(t *testing.T) {
	r := newRecursion(wholeFrame(threeState(t)), truncation{degree: 4}, 0x1p-6)
	if allocations := testing.AllocsPerRun(100, r.step); allocations > 0 {
		t.Errorf("%g allocations a step", allocations)
	}
}

func TestALongHorizonEndsAtTheStationaryValue(t *testing.T) {
	skipIfShort(t)
	s := threeState(t)
	means := solved(t, request(t, s, 0.125, 6000, "sqerr")).Means
	for i, process := range noisy {
		near(t, final(means[process][0]), floors[0.125][i], 1e-8, process)
	}
}

func TestOverflowIsUnknown(t *testing.T) {
	skipIfShort(t)
	solution := solved(t, request(t, threeState(t), 4, 20000, "theta1^4", "theta1"))
	for _, process := range []model.Process{model.TD, model.SDE} {
		if curve := solution.Means[process][0]; !finite(curve.Values[3]) || !math.IsNaN(final(curve)) || curve.Reason.Kind != Overflow {
			t.Errorf("%s: %v", process, curve)
		}
	}
	if weak := solution.Errors[diffusion.ODE][0]; !math.IsNaN(weak.Max) || !strings.Contains(weak.Reason.String(), "of td overflow") {
		t.Errorf("%+v", weak)
	}
	if curve := solution.Means[model.SDE][1]; curve.Reason.String() != "" || math.Abs(final(curve)) > 1e-100 {
		t.Errorf("the SDE's mean should decay: %v", curve)
	}
}

func TestCancellation(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	r := request(t, threeState(t), 0x1p-30, 8, "sqerr")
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

func TestPredictedGaps(t *testing.T) {
	s := threeState(t)
	r := request(t, s, 0x1p-11, 8, "theta1", "theta1^2", "theta1*theta2", "var(theta1)", "abs(theta1)")
	gaps, solution := predictedGaps(t, r), solved(t, r)
	near(t, largest(gaps[0]), 0.68790, 1e-4)
	for i := range 3 {
		near(t, r.Alpha*largest(gaps[i]), solution.Errors[model.SDE][i].Max, 0.01, r.Tests[i].Name)
	}
	if largest(gaps[3]) != 0 || !math.IsNaN(gaps[4][1]) {
		t.Errorf("a variance has %v and abs has %v", gaps[3], gaps[4])
	}
}

func TestPredictionsFromAFixedStart(t *testing.T) {
	s := system(t, threeState(t).Source.Problem, model.Setup{Start: []float64{0, 0, 1}})
	r := request(t, s, 0x1p-12, 2, "theta2", "var(theta1 + theta2)")
	means := solved(t, r).Means
	shifts := PredictedShift(s, []float64{1e6, 2}) // out of order, and one far away
	near(t, r.Alpha*shifts[1][1], final(means[model.TD][0])-final(means[model.SDE][0]), 0.01, "shift")
	near(t, shifts[0][0], StationaryBias(s)[0], 1e-8, "the shift ends at the stationary bias")

	pairs := [][2]int{{0, 0}, {0, 1}, {1, 1}}
	sigma, err := PredictCovariance(t.Context(), Request{System: s, Alpha: 2, Steps: []int{1, 100}, Budget: math.Inf(1)}, pairs)
	if err != nil {
		t.Fatal(err)
	}
	near(t, r.Alpha*(sigma[0][0]+2*sigma[0][1]+sigma[0][2]), final(means[model.TD][1]), 0.01, "covariance")
	near(t, sigma[1][1], -0.980770511799, 1e-9, "the covariance ends at Σ")
	r.Budget = wholeFrame(s).covarianceCost(r) / 2
	if skipped, _ := PredictCovariance(t.Context(), r, pairs); skipped != nil {
		t.Error("the budget was ignored")
	}
}

func BenchmarkSolve(b *testing.B) {
	texts := []string{"theta1", "sqerr", "var(theta1)"}
	schedule := model.Schedule{Power: 0.7, Time: 2}
	long := system(b, queue(40, 0.99), model.Setup{})
	for _, c := range []struct {
		name string
		r    Request
	}{
		{"three-state/2^-9", request(b, threeState(b), 0x1p-9, 8, texts...)},
		{"three-state/2^-30", request(b, threeState(b), 0x1p-30, 8, texts...)},
		{"queue-40/2^-30", request(b, long, 0x1p-30, long.NaturalHorizon(), texts...)},
		{"queue-40/2^-40", request(b, long, 0x1p-40, long.NaturalHorizon(), texts...)},
		{"trace/2^-9", request(b, varied(b, algorithm.TD{Lambda: 0.8}, model.Setup{}), 0x1p-9, 8, texts...)},
		{"average/1e6", request(b, varied(b, algorithm.TD{}, model.Setup{Iterate: model.Average}), 0.125, 0.125e6, texts...)},
		{"schedule/4e5", request(b, varied(b, algorithm.TD{}, model.Setup{Schedule: schedule}), 0.125, 5e4, texts...)},
		{"tabular-25/2^-9", request(b, system(b, randomProblem(seeded(1), 25, 4, 0), model.Setup{}), 0x1p-9, 8, texts...)},
	} {
		b.Run(c.name, func(b *testing.B) {
			for b.Loop() {
				solved(b, c.r)
			}
			b.ReportMetric(SolveCost(c.r), "estimated-ns")
		})
	}
}

// The moments are then about a centre that is a step off the mean, so a variance of 0 is found by subtraction.
func TestNoVarianceWithATraceOrOnACycle(t *testing.T) {
	cycle := chainOf([][]float64{{0, 1}, {1, 0}}, [][]float64{{0, 3}, {-1, 0}}, 0, 0.5, []float64{1}, []float64{0.4})
	for name, s := range map[string]*model.System{
		"trace": systemOf(t, chainOf([][]float64{{1}}, [][]float64{{-0.79}}, 0, 0.5, []float64{1}), algorithm.TD{Lambda: 0.5}, model.Setup{}),
		"cycle": system(t, cycle, model.Setup{Start: []float64{1, 0}}),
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
	setup := model.Setup{Iterate: model.Average, Sampling: model.Sampling{Independent: true}, Initial: []float64{0.1, 0.1, 0.1}}
	for seed := range 4 {
		s := systemOf(t, randomProblem(seeded(seed), 4, 3, 3), algorithm.GTD2{Eta: 1}, setup)
		skew := solved(t, request(t, s, 1.0/64, 7.0/64, "skew(theta1)")).Means[model.TD][0].Values
		if !math.IsNaN(skew[2]) || math.IsNaN(skew[3]) {
			t.Errorf("seed %d: %v", seed, skew)
		}
	}
}
