package sim_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/algorithm"
	"github.com/tdsde/tdsde/model/diffusion"
	"github.com/tdsde/tdsde/model/exact"
	"github.com/tdsde/tdsde/runner/internal/job"
	"github.com/tdsde/tdsde/runner/internal/sim"
)

func describe(s *model.System) string {
	return fmt.Sprintf("%s, %s, %s from %g, %v", s.Algorithm, s.Sampling, s.Iterate, s.AverageFrom, s.Schedule)
}

// The mean and the variance of θ₁ at α = 1/32 and step 128 were computed independently.
func TestEveryRecursionMatchesItsReference(t *testing.T) {
	skipIfShort(t)
	td := func(setup model.Setup) *model.System { return threeStateWith(algorithm.TD{}, setup) }
	offPolicy := must(model.NewSystem(actUniformly(threeStateProblem(), 3), algorithm.TD{},
		model.Setup{Initial: []float64{-1, 1}}))
	processes := []model.Process{model.TD, model.SDE, diffusion.IID, diffusion.Corrected}
	for _, c := range []struct {
		system *model.System
		want   [][2]float64 // by process
	}{
		{
			threeStateWith(algorithm.TD{Lambda: 0.8}, model.Setup{}),
			[][2]float64{{2.05746503, 0.232167497}, {2.1140021, 0.236991075}, {2.1140021, 0.122814253},
				{2.05719154, 0.240339455}},
		},
		{
			threeStateWith(algorithm.GTD2{Eta: 2}, model.Setup{}),
			[][2]float64{{0.659999959, 0.0336816176}, {0.660773304, 0.0346572802}, {0.660773304, 0.014948115},
				{0.659759647, 0.0346399763}},
		},
		{
			threeStateWith(algorithm.TDC{Eta: 2}, model.Setup{}),
			[][2]float64{{0.819466885, 0.0369225179}, {0.833372723, 0.0383044192}, {0.833372723, 0.0181767509},
				{0.81864838, 0.0390626314}},
		},
		{
			threeStateWith(algorithm.TDC{Eta: 1, Beta: 1}, model.Setup{}),
			[][2]float64{{1.24294755, 0.0720511336}, {1.26529075, 0.0736422846}, {1.26529075, 0.0334295118},
				{1.24156578, 0.0744854851}},
		},
		{
			threeStateWith(algorithm.ETD{}, model.Setup{}),
			[][2]float64{{2.18972707, 0.23975796}, {2.25290573, 0.243961122}, {2.25290573, 0.194047699},
				{2.18974509, 0.245363299}},
		},
		{
			offPolicy,
			[][2]float64{{1.63352258, 0.115286742}, {1.63421731, 0.116085806}, {1.63421731, 0.0809211764},
				{1.63349672, 0.115716095}},
		},
		{
			td(model.Setup{Iterate: model.Average}),
			[][2]float64{{0.534606141, 0.0514723538}, {0.550924244, 0.0527680085}, {0.550924244, 0.0183183764},
				{0.534121238, 0.0532008602}},
		},
		{
			td(model.Setup{Iterate: model.Extrapolated}),
			[][2]float64{{-0.11425539, 0.0220327479}, {-0.117906567, 0.0223561942}},
		},
		{
			td(model.Setup{Schedule: model.Schedule{Power: 0.7, Time: 2}}),
			[][2]float64{{1.00219253, 0.0676064493}, {1.00796634, 0.0684358793}},
		},
		{
			td(model.Setup{Sampling: model.Sampling{Independent: true}}),
			[][2]float64{{1.51760975, 0.049029014}, {1.51151264, 0.0486893125}, {1.51151264, 0.0486893125},
				{1.51756221, 0.0485904883}},
		},
		{
			td(model.Setup{Sampling: model.Sampling{Stay: 0.75}}),
			[][2]float64{{1.44672512, 0.265223817}, {1.51151264, 0.275457657}, {1.51151264, 0.0486893125},
				{1.4409385, 0.290969073}},
		},
	} {
		for i, want := range c.want {
			spec := newSpec(c.system, processes[i], 1.0/32, 1, 1, "theta1", "var(theta1)")
			spec.Mesh, spec.VarianceReduction = model.NewMesh([]int{0, 32, 128}, 1), true
			sums := run(t, spec, 4096)
			mean, variance := sums.Test(2, 0), sums.Test(2, 1)
			mean.Mean += spec.Tests[0].Offset
			const integratorBias = 0.002
			variance.Stderr = math.Hypot(variance.Stderr, integratorBias*want[1])
			if !(score(mean, want[0]) < 4 && score(variance, want[1]) < 4) || score(variance, 1.12*want[1]) < 4 ||
				!sums.Controlled() {
				t.Errorf("%s of %s gives %v and %v, want %v", spec.Process, describe(c.system), mean, variance, want)
			}
		}
	}
}

// combinations mixes what the references try one at a time.
func combinations() (systems []*model.System) {
	decay, start := model.Schedule{Power: 0.8, Steps: 40}, []float64{0, 0, 1}
	for _, a := range []model.Algorithm{algorithm.TD{}, algorithm.TDC{Lambda: 0.5, Eta: 1, Beta: 0.5},
		algorithm.ETD{Lambda: 0.3}} {
		systems = append(systems,
			threeStateWith(a, model.Setup{Iterate: model.Average, AverageFrom: 0.5, Start: start}),
			threeStateWith(a, model.Setup{Iterate: model.Extrapolated, AverageFrom: 0.25, Schedule: decay}))
	}
	return systems
}

// The same paths give both estimates, so they differ by the mean of the control variate alone.
func TestControlVariatesHaveMeanZeroInEveryCombination(t *testing.T) {
	skipIfShort(t)
	for _, system := range combinations() {
		for _, process := range []model.Process{model.TD, diffusion.Corrected} {
			spec := newSpec(system, process, 1.0/128, 1, 1, "theta2", "var(theta1)", "sqerr")
			spec.Mesh = model.NewMesh([]int{0, 50, 100, 137, 200}, 8)
			plain := run(t, spec, 2048)
			spec.VarianceReduction = true
			controlled := run(t, spec, 2048)
			for step := 1; step < len(spec.Mesh.Steps); step++ {
				for i, test := range spec.Tests {
					got, want := controlled.Test(step, i), plain.Test(step, i)
					if !(score(want, got.Mean) < 4.2 && got.Stderr < want.Stderr/1.5) {
						t.Errorf("%s of %s: %s at step %d is %v with control variates, and %v without",
							process, describe(system), test.Name, spec.Mesh.Steps[step], got, want)
					}
				}
			}
		}
	}
}

func TestAnAverageIsThatOfThePathSinceItsStart(t *testing.T) {
	const steps, start, paths = 12, 3, 5
	mesh := model.NewMesh(model.RecordedSteps(steps), 1)
	keep := func(setup model.Setup) *sim.Sums { // the chain is a cycle, so all its paths are alike
		cycle := fromMatrices([][]float64{{0, 1}, {1, 0}}, [][]float64{{0, 1}, {-3, 0}}, [][]float64{{1}, {2}}, 0.5, 0)
		setup.Start, setup.Schedule = []float64{1, 0}, model.Schedule{Power: 1, Steps: 4}
		return run(t, job.Spec{System: must(model.NewSystem(cycle, algorithm.TD{}, setup)), Alpha: 0.1, Mesh: mesh,
			KeepPaths: 1}, paths)
	}
	last := keep(model.Setup{})
	average := keep(model.Setup{Iterate: model.Average, AverageFrom: 0.25})
	sum := 0.0
	for k := range steps + 1 {
		want := last.Kept(0, k)[0]
		if k > start {
			sum += last.Kept(0, k-1)[0]
			want = sum / float64(k-start)
		}
		if got := average.Kept(0, k)[0]; math.Abs(got-want) > 1e-14 {
			t.Errorf("at step %d the average is %g, want %g", k, got, want)
		}
	}
}

// Each step has the reward 1 and ends the episode with the chance ½, so E(θ − θ*) shrinks by a known factor an episode.
func TestRecordingByEpisode(t *testing.T) {
	const alpha, episodes = 0.125, 6
	p := &model.Problem{States: 1, Outcomes: []model.Outcome{{Probability: 0.5, Reward: 1, Discount: 1},
		{Probability: 0.5, Reward: 1}}}
	system := must(model.NewSystem(p, algorithm.TD{}, model.Setup{Start: []float64{1}, ByEpisode: true}))
	spec := newSpec(system, model.TD, alpha, episodes, 1, "theta1")
	spec.VarianceReduction = true
	sums, want := run(t, spec, 2000), 0.0
	for episode := 1; episode <= episodes; episode++ {
		want = (1-alpha)*(want+alpha) + alpha // one step that goes on, on average, and then the last
		if got := sums.Test(episode, 0); !(score(got, want-2) < 4) || score(got, 0.9*want-2) < 4 {
			t.Errorf("after %d episodes θ − θ* is %v, want %g", episode, got, want-2)
		}
	}
	spec.Process = model.SDE
	if _, err := sim.New(t.Context(), jobOf(spec), nil, kernel()); err == nil {
		t.Error("a diffusion ran by episode")
	}
}

// One small step has the covariance α²Γ(x₀), however the noise is drawn.
func TestMatrixFreeNoiseHasTheCovarianceOfAnyUpdate(t *testing.T) {
	skipIfShort(t)
	const alpha, states = 1e-4, 33
	offPolicy := func() *model.Problem { return actUniformly(randomProblem(states, 3, 0, 0.5), 3) }
	for _, system := range []*model.System{
		must(model.NewSystem(offPolicy(), algorithm.TDC{Eta: 2, Beta: 1}, model.Setup{})),
		must(model.NewSystem(offPolicy(), algorithm.GTD2{Eta: 1}, model.Setup{Sampling: model.Sampling{Stay: 0.5}})),
		must(model.NewSystem(randomProblem(41, 3, 0, 0.5), algorithm.TD{},
			model.Setup{Sampling: model.Sampling{Independent: true}})),
	} {
		spec := newSpec(system, model.SDE, alpha, 1, 1, "var(theta1 + theta2)")
		spec.Covariance, spec.VarianceReduction = true, true
		if got := jobOf(spec).Method.Engine; got != job.MatrixFree {
			t.Errorf("%s draws by %s", describe(system), got)
		}
		sums, gamma := run(t, spec, 4096), system.Noise(model.SDE).Covariance(system.Initial)
		for i, j := range sim.CovariancePairs(system.D) {
			got, want := sums.Covariance(1, i, j), alpha*alpha*gamma.At(i, j)
			got.Stderr += alpha * alpha * alpha // the drift's share
			if !(math.Abs(got.Mean-want) < 4.5*got.Stderr) ||
				i == j && want > 0 && math.Abs(got.Mean-1.3*want) < 4.5*got.Stderr {
				t.Errorf("%s: entry %d, %d is %v, want %g", describe(system), i, j, got, want)
			}
		}
		want := alpha * alpha * (gamma.At(0, 0) + 2*gamma.At(0, 1) + gamma.At(1, 1))
		if got := sums.Test(1, 0); want > 0 && !(math.Abs(got.Mean/want-1) < 1e-3) {
			t.Errorf("%s: the control variate gives the variance %v, want %g", describe(system), got, want)
		}
	}
}

func TestUnitsDoNotMatter(t *testing.T) {
	tests := []string{"theta1", "var(theta1)", "sqerr", "skew(theta1)", "err1 > 0", "law(theta1)"}
	powers := []int{1, 2, 2, 0, 0, 1}
	simulate := func(process model.Process, floor bool, rewards, features int) *sim.Sums {
		p := threeStateProblem()
		for e, o := range p.Outcomes {
			p.Outcomes[e].Reward, p.Outcomes[e].RewardStd = math.Ldexp(o.Reward, rewards),
				math.Ldexp(o.RewardStd, rewards)
		}
		p.Features.Scale(math.Ldexp(1, features), p.Features)
		system := must(model.NewSystem(p, algorithm.TD{},
			model.Setup{Iterate: model.Average, Start: []float64{1, 0, 0}}))
		spec := newSpec(system, process, math.Ldexp(0.125, -2*features), 1, 1, tests...)
		spec.Mesh = model.NewMesh([]int{0, 64}, 2)
		spec.VarianceReduction = true
		spec.Floor = floor
		return run(t, spec, 64)
	}
	for _, process := range diffusion.Processes() {
		for step, floor := range []bool{true, false} {
			base := simulate(process, floor, 0, 0)
			for _, units := range [][2]int{{60, 0}, {-60, 0}, {0, 60}, {0, -60}} {
				sums := simulate(process, floor, units[0], units[1])
				for i, name := range tests {
					got := sums.Test(step, i)
					want := base.Test(step, i)
					shift := powers[i] * (units[1] - units[0])
					got.Mean, got.Stderr = math.Ldexp(got.Mean, shift), math.Ldexp(got.Stderr, shift)
					if !near(got, want) && !(math.IsNaN(got.Mean) && math.IsNaN(want.Mean)) {
						t.Errorf("%s, floor %t, units %v: %s is %v, want %v", process, floor, units, name, got, want)
					}
				}
			}
		}
	}
}

// With many tabular features the flows are series and not matrices. An average and a schedule
// give them their hardest form.
func TestAWideAverageMatchesItsExactMeans(t *testing.T) {
	skipIfShort(t)
	setup := model.Setup{Iterate: model.Average, AverageFrom: 0.25, Schedule: model.Schedule{Power: 0.6, Steps: 200}}
	system := must(model.NewSystem(randomProblem(90, 2, 0, 0.5), algorithm.TD{}, setup))
	spec := newSpec(system, model.TD, 1.0/32, 1, 1, "theta1", "theta90")
	spec.Mesh, spec.VarianceReduction = model.NewMesh([]int{0, 100, 200, 300, 400}, 10), true
	solution := must(exact.Solve(t.Context(), exact.Request{
		System: system, Alpha: spec.Alpha, Steps: spec.Mesh.Steps, Tests: spec.Tests,
		Models: []model.Process{model.SDE, diffusion.ODE}, Budget: math.Inf(1),
	}))
	for process, curves := range solution.Means {
		spec.Process = process
		sums := run(t, spec, 256)
		for test, curve := range curves {
			const integratorBias = 1e-6
			got := sums.Test(4, test)
			got.Stderr += integratorBias
			if !(score(got, curve.Values[4]) < 3.5) || score(got, curve.Values[1]) < 3.5 ||
				sums.Controlled() != process.Random() {
				t.Errorf("%s ends at %v, want the last of %v; it has control variates: %t", process, got, curve.Values,
					sums.Controlled())
			}
		}
	}
}
