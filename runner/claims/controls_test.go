package claims

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/estimators"
	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/cost"
	"github.com/tdsde/tdsde/model/diffusion"
	"github.com/tdsde/tdsde/model/exact"
	"github.com/tdsde/tdsde/runner/tables"
)

func TestTheOneStepCovarianceCannotStandForGamma(t *testing.T) {
	s := studyOf(t, threeState)
	s.diffusion = diffusion.IID
	expect(t, s, affineFactor, fails, "not Γ")
	expect(t, s, mixingBound, unresolved, "does not grow")
	skipIfShort(t)
	expect(t, s, longRunCovariance, fails, "")
	expect(t, s, weakOrder, unresolved, "at least 1.75 on var(theta1)")
	expect(t, s, covarianceFlow, fails, "")
	expect(t, s, errorFloor, fails, "")
	expect(t, s, robbinsMonro, fails, "does not shrink")
	expect(t, s, averaging, fails, "does not shrink")
	expect(t, s, law, fails, "does not shrink")
	s.limit = 40 * cost.Second // a run gives a rival only a small share of its budget
	expect(t, s, weakOrderStopped, fails, "")
}

func TestAMixingTimeThatIsOffIsNoticed(t *testing.T) {
	for _, factor := range []float64{0.25, 4} {
		s := studyOf(t, threeState)
		s.mixing = func(system *model.System) model.Mixing {
			m := system.Mixing()
			m.TauCorr *= factor
			return m
		}
		expect(t, s, mixingTime, fails, "break an inequality")
		if factor < 1 {
			expect(t, s, mixingBound, fails, "exceeded")
		}
	}
}

func TestWrongConstantsAreNoticed(t *testing.T) {
	changed := func(change func(*model.Bounds)) *study {
		s := studyOf(t, threeState)
		s.bounds = func(system *model.System) model.Bounds {
			b := system.Bounds()
			change(&b)
			return b
		}
		return s
	}
	expect(t, changed(func(b *model.Bounds) { b.C0, b.C1 = b.C0/100, b.C1/100 }), stabilityBound, fails, "exceeds")
	expect(t, changed(func(b *model.Bounds) { b.PMin, b.PMax = b.PMin/10, b.PMax/10 }), stabilityBound, fails, "exceeds")
	expect(t, changed(func(b *model.Bounds) { b.Alpha0 *= 100 }), stepsizeRange, fails, "unstable")
}

// powerLaw returns errors of the given order, each known to 1%.
func powerLaw(order float64) (points []estimators.Point) {
	for _, alpha := range geometric(1.0/16, 0.5, 5) {
		size := math.Pow(alpha, order)
		points = append(points, estimators.Point{Alpha: alpha, Error: size, Stderr: size / 100})
	}
	return points
}

func TestEachRuleReachesEachOfItsOutcomes(t *testing.T) {
	s := studyOf(t, threeState)
	first, half := decay{simulated: powerLaw(1), refutableFrom: 1}, decay{simulated: powerLaw(0.5), refutableFrom: 1}
	check := func(name string, want outcome, judge func(*finding)) {
		t.Helper()
		var f finding
		if judge(&f); f.outcome != want {
			t.Errorf("%s: got %s, want %s", name, f.outcome, want)
		}
	}
	check("a rough test of order 1", holds, func(f *finding) { s.judgeContinuous(f, first, first) })
	check("a failing control", unresolved, func(f *finding) { s.judgeContinuous(f, half, half) })
	check("nothing resolved", unresolved, func(f *finding) { s.judgeContinuous(f, decay{}, first) })
	check("sources at odds", unresolved, func(f *finding) {
		s.judgeContinuous(f, decay{exact: powerLaw(1), simulated: powerLaw(0.5), refutableFrom: 1}, first)
	})

	check("stopped, order ½", fails, func(f *finding) { s.judgeStopped(f, []float64{0.6, 0.5}, []decay{first, half}) })
	check("stopped, share unsettled", unresolved, func(f *finding) { s.judgeStopped(f, []float64{0.99, 0.9}, []decay{first, half}) })
	check("none stopped", unresolved, func(f *finding) { s.judgeStopped(f, []float64{0.5, 0.01}, []decay{first, first}) })

	check("a law of order ½", holds, func(f *finding) { judgeLaw(f, half) })
	check("a law that is not resolved", unresolved, func(f *finding) { judgeLaw(f, decay{}) })
	check("an average without bias", holds, averageErrors{td: 1, diffusion: 0.9, corrected: 1}.judge)
	check("a miss that is not the bias", unresolved, averageErrors{td: 1, diffusion: 0.1, corrected: 0.1}.judge)

	check("close from both starts", holds, func(f *finding) { judgeDistances(f, powerLaw(0.5), powerLaw(0.5)) })
	check("close from neither", fails, func(f *finding) { judgeDistances(f, powerLaw(0), powerLaw(0)) })
	check("in between", unresolved, func(f *finding) { judgeDistances(f, powerLaw(0.5), powerLaw(0.35)) })

	check("limits free of mixing", holds, func(f *finding) { judgeLimits(f, []limits{{3, 0.1, 2, 1}, {30, 0.1, 2, 1}, {300, 0.1, 2, 1}}) })
	check("an SDE that outlasts TD", qualified, func(f *finding) { judgeLimits(f, []limits{{3, 0.1, 2, 3}, {30, 0.1, 2, 1}, {300, 0.1, 2, 1}}) })

	check("exits above the bound", fails, func(f *finding) { judgeExits(f, []exit{{700, 1000, 1}, {150, 1000, 0.1}, {0, 1000, 0.01}}) })
	check("exits at the bound", holds, func(f *finding) { judgeExits(f, []exit{{700, 1000, 1}, {110, 1000, 0.1}, {0, 1000, 0.01}}) })
	check("no exits", unresolved, func(f *finding) { judgeExits(f, []exit{{0, 1000, 1}, {0, 1000, 0.01}}) })

	check("a polynomial of order ½", fails, func(f *finding) {
		trial, err := s.newTrial(s.System, "theta1")
		if err != nil {
			t.Fatal(err)
		}
		w := weakErrors{trial: trial, simulated: &tables.Set{}}
		for _, p := range powerLaw(0.5) {
			w.solutions = append(w.solutions, &exact.Solution{Errors: map[model.Process][]exact.WeakError{model.SDE: {{Max: p.Error}}}})
		}
		s.judgePolynomials(f, w)
	})

	// Each simulated value is off by the same amount, and known to 1%.
	compare := func(exactMiss, simulatedMiss float64) func(*finding) {
		return func(f *finding) {
			var c comparison
			for _, alpha := range s.stepsizes() {
				c.add(alpha, []reading{{1, 1 + exactMiss*alpha, estimators.Estimate{Mean: 1 + simulatedMiss, Stderr: 0.01}, 1}}, 10_000)
			}
			c.judge(f, s.refutableFrom())
		}
	}
	check("simulation off the exact values", unresolved, compare(0.1, 0.2))
	check("simulation alone, close", holds, compare(none, 0))
	check("simulation alone, far", fails, compare(none, 0.3))
}

func TestSecondMomentsAgreeWithPackageExact(t *testing.T) {
	s := studyOf(t, threeState)
	trial, err := s.newTrial(s.System, "sqerr")
	if err != nil {
		t.Fatal(err)
	}
	trial.stepsizes = []float64{0.125}
	solutions, err := s.solve(t.Context(), trial, model.SDE)
	if err != nil {
		t.Fatal(err)
	}
	for _, coupled := range []bool{false, true} {
		sde, err := s.newLinearSDE(coupled, 1)
		if err != nil {
			t.Fatal(err)
		}
		got := sde.squares(last(follow(sde.flow(0.125, s.horizon/intervals), sde.start(s.Initial))), errorPart)
		if want := last(solutions[0].Means[model.SDE][0].Values); math.Abs(got/want-1) > 1e-10 {
			t.Errorf("coupled %t: E‖e‖² is %v, want %v", coupled, got, want)
		}
	}
}

// The SDE and the Ornstein–Uhlenbeck process are stepped side by side, by Euler's rule.
func TestDistanceAgreesWithPathsOnSharedNoise(t *testing.T) {
	skipIfShort(t)
	const alpha, horizon, steps, paths = 0.25, 2.0, 100, 4000
	s := studyOf(t, threeState)
	sde, err := s.newLinearSDE(true, 1)
	if err != nil {
		t.Fatal(err)
	}
	var moments, column mat.VecDense
	moments.MulVec(sde.flow(alpha, horizon), sde.start(s.Initial))
	want := sde.squares(&moments, distancePart)

	modes, _ := s.Noise(model.SDE).Modes()
	drift, random, star := model.Flow(s.Drift(), horizon/steps), s.random(99), mat.NewVecDense(3, []float64{1, 0, 0})
	var shared, independent estimators.Moments
	for path := range paths {
		x := mat.NewVecDense(3, append([]float64{1}, s.Initial...))
		g, other, kick := mat.VecDenseCopyOf(x), mat.VecDenseCopyOf(x), math.Sqrt(alpha*horizon/steps)
		before := mat.NewVecDense(3, nil)
		push := func(y, at *mat.VecDense, mode *mat.Dense, z float64) {
			column.MulVec(mode, at)
			for i := range s.D {
				y.SetVec(i+1, y.AtVec(i+1)+kick*z*column.AtVec(i))
			}
		}
		for range steps {
			before.CopyVec(x)
			for _, mode := range modes {
				z := random.NormFloat64()
				push(x, before, mode, z)
				push(g, star, mode, z)
				push(other, star, mode, random.NormFloat64())
			}
			for _, y := range []*mat.VecDense{x, g, other} {
				y.MulVec(drift, y)
			}
		}
		shared = shared.Merge(path, estimators.Moments{Mean: math.Pow(distance(x, g), 2)}, 1)
		independent = independent.Merge(path, estimators.Moments{Mean: math.Pow(distance(x, other), 2)}, 1)
	}
	if got := shared.Estimate(paths); math.Abs(got.Mean-want) > 4*got.Stderr {
		t.Errorf("the mean squared distance is %v, want %v", got, want)
	}
	if got := independent.Estimate(paths); math.Abs(got.Mean-want) < 10*got.Stderr {
		t.Errorf("on independent noise it is %v, too close to %v", got, want)
	}
}
