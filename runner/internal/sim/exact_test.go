package sim_test

import (
	"math"
	"testing"

	"github.com/tdsde/tdsde/estimators"
	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/algorithm"
	"github.com/tdsde/tdsde/model/diffusion"
	"github.com/tdsde/tdsde/model/exact"
	"github.com/tdsde/tdsde/runner/internal/job"
	"github.com/tdsde/tdsde/runner/internal/plan/method"
	"github.com/tdsde/tdsde/runner/internal/sim"
)

// truth returns the exact mean of what spec simulates, by test and step. For a model
// it also chooses the mesh, and includes the integrator's bias.
func truth(t *testing.T, spec *job.Spec) (means [][]float64) {
	t.Helper()
	request := exact.Request{System: spec.System, Alpha: spec.Alpha, Steps: spec.Mesh.Steps, Tests: spec.Tests,
		Budget: math.Inf(1)}
	if spec.Process != model.TD {
		request.Models = []model.Process{spec.Process}
	}
	for _, curve := range must(exact.Solve(t.Context(), request)).Means[spec.Process] {
		means = append(means, curve.Values)
	}
	if spec.Process != model.TD {
		spec.Mesh = method.Discretize(*spec, spec.Mesh.Steps).Mesh
		for test, bias := range must(exact.SchemeBias(t.Context(), request, spec.Process, spec.Mesh)) {
			for step, b := range bias {
				means[test][step] += b
			}
		}
	}
	return means
}

// score is the error in standard errors, with room for rounding.
func score(e estimators.Estimate, want float64) float64 {
	return math.Abs(e.Mean-want) / (e.Stderr + 1e-9*(1e-3+math.Abs(want)))
}

func worstScore(sums *sim.Sums, means [][]float64) (worst float64) {
	for test, curve := range means {
		for step, want := range curve {
			worst = max(worst, score(sums.Test(step, test), want))
		}
	}
	return worst
}

// The gaps are not multiples of the folds or the stretches.
var raggedSteps = []int{0, 1, 3, 10, 47, 120, 251}

func TestMeansMatchExactOnes(t *testing.T) {
	skipIfShort(t)
	const limit = 4.2 // for about a thousand comparisons, a chance of 3%
	for _, s := range shapes() {
		t.Run(s.process.String()+"/"+s.name, func(t *testing.T) {
			spec := newSpec(s.system, s.process, 1.0/64, 1, 1, "theta1", "sqerr", "var(theta1)", "theta1^2")
			spec.Mesh = model.NewMesh(raggedSteps, 1)
			means := truth(t, &spec)
			var stderrs [2]float64
			for i, reduce := range []bool{false, true} {
				spec.VarianceReduction = reduce
				if got := jobOf(spec).Method.Engine; got != s.engine {
					t.Errorf("steps by %s, want %s", got, s.engine)
				}
				sums := run(t, spec, 3001)
				if worst := worstScore(sums, means); !(worst < limit) {
					t.Errorf("variance reduction %t: off by %.1f standard errors", reduce, worst)
				}
				stderrs[i] = sums.Test(len(raggedSteps)-1, 0).Stderr
			}
			if !(stderrs[1] < stderrs[0]/2) {
				t.Errorf("the control variate takes the standard error from %g to %g", stderrs[0], stderrs[1])
			}
		})
	}
}

// One piece for the whole run leaves a bias that the paths show, on moments of every degree.
func TestTheSchemesBiasIsThatOfItsPaths(t *testing.T) {
	skipIfShort(t)
	decay := model.Schedule{Power: 0.7, Steps: 4}
	for _, system := range []*model.System{
		threeState(nil), twoState(0.1), threeStateWith(algorithm.TD{Lambda: 0.5}, model.Setup{Schedule: decay}),
		threeStateWith(algorithm.TD{}, model.Setup{Iterate: model.Extrapolated, Schedule: decay}),
	} {
		spec := newSpec(system, model.SDE, 0.25, 1, 1, "var(theta1)", "skew(theta1)", "err1^4")
		spec.Mesh = model.Mesh{Steps: []int{0, 24}, Pieces: []int{1}}
		request := exact.Request{
			System: system, Alpha: spec.Alpha, Steps: spec.Mesh.Steps, Tests: spec.Tests,
			Models: []model.Process{model.SDE}, Budget: math.Inf(1),
		}
		means := must(exact.Solve(t.Context(), request)).Means[model.SDE]
		bias := must(exact.SchemeBias(t.Context(), request, model.SDE, spec.Mesh))
		sums, withoutBias := run(t, spec, 400_000), 0.0
		for i, test := range spec.Tests {
			got, want := sums.Test(1, i), means[i].Values[1]
			withoutBias = max(withoutBias, score(got, want))
			if !(score(got, want+bias[i][1]) < 4) {
				t.Errorf("%s: %s is %v, want %g + %g", describe(system), test.Name, got, want, bias[i][1])
			}
		}
		if withoutBias < 8 {
			t.Errorf("%s: the bias is only %.1f standard errors", describe(system), withoutBias)
		}
	}
}

// Past about 127 tabular states, W is no longer stored but solved for in each stretch.
func TestLargeTabularProblem(t *testing.T) {
	skipIfShort(t)
	spec := newSpec(fromState(randomProblem(130, 3, 0, 0.5), 0), model.TD, 1.0/64, 1, 1, "theta1", "theta130")
	spec.Mesh = model.NewMesh([]int{0, 700, 2000}, 1)
	means, plain := truth(t, &spec), run(t, spec, 1000)
	spec.VarianceReduction = true
	controlled := run(t, spec, 1000)
	if worst := worstScore(controlled, means); !(worst < 3.5) {
		t.Errorf("off by %.1f standard errors", worst)
	}
	for test, curve := range means {
		if got := controlled.Test(2, test); !(got.Stderr < plain.Test(2, test).Stderr/3) || score(got, curve[1]) < 3.5 {
			t.Errorf("the control variate takes %v to %v", plain.Test(2, test), got)
		}
	}
}

// The control: paths of one process must not pass for those of another.
func TestRivalsAreToldApart(t *testing.T) {
	skipIfShort(t)
	pairs := [][2]model.Process{{diffusion.IID, model.SDE}, {model.TD, model.SDE}, {model.SDE, diffusion.Corrected},
		{diffusion.OU, model.SDE}}
	for _, pair := range pairs {
		spec := newSpec(threeState(nil), pair[1], 1.0/64, 256, 1, "theta1", "var(theta1)")
		means := truth(t, &spec)
		spec.Process, spec.VarianceReduction = pair[0], true
		if worst := worstScore(run(t, spec, 3001), means); worst < 6 {
			t.Errorf("%s passes for %s, within %.1f standard errors", pair[0], pair[1], worst)
		}
	}
}

func TestRewardLawsHaveTheirFourthMoments(t *testing.T) {
	laws := []model.RewardNoise{model.Uniform, model.TwoPoint, model.Normal}
	for _, law := range laws {
		p := withLaw(fromMatrices([][]float64{{1}}, [][]float64{{0}}, nil, 0, 1), law)
		got := run(t, newSpec(stationary(p), model.TD, 1, 1, 1, "theta1^4"), 5000).Test(1, 0) // θ is the last reward
		for _, other := range laws {
			if agrees := score(got, other.Moment(4)) < 4; agrees != (other == law) {
				t.Errorf("%v noise gives %v, against %g for %v", law, got, other.Moment(4), other)
			}
		}
	}
}

func TestIntervalsCover(t *testing.T) {
	skipIfShort(t)
	const seeds = 60
	for _, process := range []model.Process{model.TD, model.SDE} {
		for _, reduce := range []bool{false, true} {
			spec := newSpec(threeState([]float64{0, 1, 0}), process, 1.0/32, 1, 1, "theta1", "sqerr", "var(theta1)",
				"var(theta1 - theta2)")
			spec.Mesh, spec.VarianceReduction = model.NewMesh([]int{0, 5, 40, 150}, 1), reduce
			means := truth(t, &spec)
			covered := 0.0
			narrow := 0.0
			for spec.Seed = range uint64(seeds) {
				sums := run(t, spec, 500)
				for test, curve := range means {
					for step := 1; step < len(curve); step++ {
						z := score(sums.Test(step, test), curve[step])
						share := 1 / float64(seeds*len(means)*(len(curve)-1))
						if z < 1.96 {
							covered += share
						}
						if z < 1.96/1.5 {
							narrow += share
						}
					}
				}
			}
			if covered < 0.91 || covered > 0.98 || narrow > 0.88 {
				t.Errorf("%s, variance reduction %t: 95%% intervals cover %.3f, and %.3f if a third narrower", process,
					reduce, covered, narrow)
			}
		}
	}
}

func TestCovarianceMatchesExactOne(t *testing.T) {
	skipIfShort(t)
	spec := newSpec(threeState(nil), model.TD, 1.0/16, 64, 1, "var(theta1)", "var(theta2)", "var(theta1 + theta2)")
	spec.Covariance = true
	means := truth(t, &spec)
	sums := run(t, spec, 5000)
	last := len(spec.Mesh.Steps) - 1
	first, second := means[0][last], means[1][last]
	cross := (means[2][last] - first - second) / 2
	for _, c := range []struct {
		i, j int
		want float64
	}{{0, 0, first}, {1, 1, second}, {0, 1, cross}} {
		if got := sums.Covariance(last, c.i, c.j); !(score(got, c.want) < 4) || score(got, 2*c.want) < 4 {
			t.Errorf("entry %d, %d is %v, want %g", c.i, c.j, got, c.want)
		}
	}
}

func TestWeakErrorIsSharpAtASmallStepsize(t *testing.T) {
	skipIfShort(t)
	const alpha, weakError, paths = 1.0 / 2048, 0.688 / 2048, 2500
	variances := make([]float64, len(model.RecordedSteps(8/alpha)))
	for _, process := range []model.Process{model.TD, model.SDE} {
		spec := newSpec(threeState(nil), process, alpha, 8/alpha, 32, "theta1")
		spec.VarianceReduction = true
		sums := run(t, spec, paths)
		for step := range variances {
			variances[step] += math.Pow(sums.Test(step, 0).Stderr, 2) * paths / 10000
		}
	}
	for step, v := range variances {
		if share := math.Sqrt(v) / weakError; !(share < 0.05) {
			t.Fatalf("at 10,000 paths the standard error of step %d is %.1f%% of the weak error", step, 100*share)
		}
	}
}

// Near θ* the gradient of sqerr fades, and so does the linear term. sqrt(sqerr^2) is the same function
// without the quadratic one.
func TestTheQuadraticTermCutsTheVariance(t *testing.T) {
	skipIfShort(t)
	for _, process := range []model.Process{model.TD, model.SDE} {
		spec := newSpec(threeState(nil), process, 1.0/128, 1, 1, "sqerr")
		spec.Mesh, spec.VarianceReduction = model.NewMesh([]int{0, 4096}, 1), true
		want := truth(t, &spec)[0][1]
		spec.Tests = parse(spec.System, "sqerr", "sqrt(sqerr^2)")
		sums := run(t, spec, 1024)
		got, linear := sums.Test(1, 0), sums.Test(1, 1)
		if !(score(got, want) < 4 && got.Stderr < linear.Stderr/4) || score(got, 1.06*want) < 4 {
			t.Errorf("%s gives %v, want %g; the linear term alone gives %v", process, got, want, linear)
		}
	}
}

func TestControlVariatesAreDroppedWhereTheyDoNotPay(t *testing.T) {
	skipIfShort(t)
	wide := stationary(randomProblem(200, 3, 0, 0))
	for alpha, want := range map[float64]bool{0.5: false, 1.0 / 1024: true} {
		spec := newSpec(wide, model.TD, alpha, 256, 1, "theta1")
		spec.VarianceReduction = true
		if got := run(t, spec, 1).Controlled(); got != want {
			t.Errorf("are there control variates at α = %g? %t", alpha, got)
		}
	}
}
