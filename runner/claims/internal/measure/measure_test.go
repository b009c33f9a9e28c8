package measure

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/estimators"
	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/cost"
	"github.com/tdsde/tdsde/runner"
	"github.com/tdsde/tdsde/runner/experiment"
	"github.com/tdsde/tdsde/runner/internal/plan/claimbudget"
)

const threeState = "problem: {preset: three-state}\ninitial: [-1, 1]\nhorizon: 8\n"

func studyOf(t *testing.T, text string) *Study {
	t.Helper()
	e, err := experiment.Parse([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	s, err := NewStudy(e.Variants[0], runner.Options{Workers: 2})
	if err != nil {
		t.Fatal(err)
	}
	s.Budget = &claimbudget.Allowance{Limit: 0.4 * cost.Second, Total: 10 * cost.Second}
	return s
}

// The SDE's second moment is stable below α = 0.2283 on this chain.
func TestStepsizesPastAStabilityLimitAreLeftOutOfAnOrder(t *testing.T) {
	t.Parallel()
	s := studyOf(t, "problem: {preset: two-state, flip: 0.01}\nhorizon: 16")
	trial, err := s.NewTrial(s.System, "sqerr")
	if err != nil {
		t.Fatal(err)
	}
	trial.Stepsizes = Geometric(0.5, 0.5, 5)
	if err := trial.SolveOrders(t.Context(), model.SDE); err != nil {
		t.Fatal(err)
	}
	order := trial.Order(model.SDE, trial.Tests[0])
	for _, e := range order.Errors {
		if e.Unstable != (e.Alpha > 0.2283) || !(e.Exact > 0) {
			t.Errorf("got %+v", e)
		}
	}
	if largest := last(order.Exact().Fit.Points).Alpha; largest > 0.2283 {
		t.Errorf("the fit goes up to %g", largest)
	}
}

func TestSecondMomentsAgreeWithPackageExact(t *testing.T) {
	t.Parallel()
	s := studyOf(t, threeState)
	trial, err := s.NewTrial(s.System, "sqerr")
	if err != nil {
		t.Fatal(err)
	}
	trial.Stepsizes = []float64{0.125}
	if err := trial.Solve(t.Context(), model.SDE); err != nil {
		t.Fatal(err)
	}
	for _, blocks := range []Blocks{ErrorAlone, ErrorAndGap} {
		sde, err := s.SecondMoments(blocks, 1)
		if err != nil {
			t.Fatal(err)
		}
		got := sde.SquaredError(last(Trajectory(sde.Propagator(0.125, s.Interval()), sde.Start(s.Initial))))
		if want := trial.Final(model.SDE, trial.Tests[0], 0.125); math.Abs(got/want-1) > 1e-10 {
			t.Errorf("%d blocks: E‖e‖² is %v, want %v", blocks, got, want)
		}
	}
}

// The SDE and the Ornstein–Uhlenbeck process are stepped side by side, by Euler's rule.
func TestDistanceAgreesWithPathsOnSharedNoise(t *testing.T) {
	t.Parallel()
	if testing.Short() {
		t.Skip("simulates")
	}
	const alpha, horizon, steps, paths = 0.25, 2.0, 100, 4000
	s := studyOf(t, threeState)
	sde, err := s.SecondMoments(ErrorAndGap, 1)
	if err != nil {
		t.Fatal(err)
	}
	want := sde.SquaredGap(Apply(sde.Propagator(alpha, horizon), sde.Start(s.Initial)))

	modes, _ := s.Noise(model.SDE).Modes()
	drift, random, star := model.Flow(s.Drift(), horizon/steps), s.Random(99), mat.NewVecDense(3, []float64{1, 0, 0})
	var column mat.VecDense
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
		shared = shared.Merge(path, estimators.Moments{Mean: math.Pow(Distance(x, g), 2)}, 1)
		independent = independent.Merge(path, estimators.Moments{Mean: math.Pow(Distance(x, other), 2)}, 1)
	}
	if got := shared.Estimate(paths); math.Abs(got.Mean-want) > 4*got.Stderr {
		t.Errorf("the mean squared distance is %v, want %v", got, want)
	}
	if got := independent.Estimate(paths); math.Abs(got.Mean-want) < 10*got.Stderr {
		t.Errorf("on independent noise it is %v, too close to %v", got, want)
	}
}
