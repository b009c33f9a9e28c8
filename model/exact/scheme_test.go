package exact

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/algorithm"
	"github.com/tdsde/tdsde/model/internal/linalg"
	"github.com/tdsde/tdsde/model/observable"
)

func meshesOf(t testing.TB, r Request, stopped bool) map[model.Process]Scheme {
	t.Helper()
	schemes, err := ChooseMeshes(t.Context(), r.System, r.Alpha, r.Steps, r.Tests, r.Models, stopped)
	if err != nil {
		t.Fatal(err)
	}
	return schemes
}

// worstShare returns the largest bias on a mesh as a share of the exact weak error.
func worstShare(t testing.TB, r Request, solution *Solution, name model.Process, mesh model.Mesh) float64 {
	f, share := wholeFrame(r.System), 0.0
	for i, test := range r.Tests {
		if weak := solution.Errors[name][i]; test.Degree > 1 && !weak.Vanishing {
			values := newSplitting(f, r, name, test.Degree).values(t.Context(), mesh, r.Tests[i:i+1])
			for k, mean := range values[0] {
				share = max(share, math.Abs(mean-solution.Means[name][i].Values[k])/weak.Max)
			}
		}
	}
	return share
}

// In one dimension a kick is e + √(αhΓ(e))·z, so four Hermite nodes give its moments up to the seventh.
func TestSplittingMatchesQuadrature(t *testing.T) {
	const alpha = 0.125
	s := twoState(t, 0.2)
	test, d := parseTests(t, s, "theta1^6 + theta1^3")[0], s.Diffusion(model.Corrected, alpha)
	half := model.Flow(d.Drift, 2*alpha)
	drift := func(e float64) float64 { return half.At(1, 0) + half.At(1, 1)*e }
	var mean func(e float64, steps int) float64
	mean = func(e float64, steps int) float64 {
		if steps == 0 {
			return test.Value([]float64{e})
		}
		e = drift(e)
		spread, total := math.Sqrt(alpha*4*alpha*d.Noise.Covariance([]float64{e}).At(0, 0)), 0.0
		for _, root := range []float64{-math.Sqrt(6), math.Sqrt(6)} {
			kick := spread * math.Sqrt(3+root)
			total += (3 - root) / 12 * (mean(drift(e+kick), steps-1) + mean(drift(e-kick), steps-1))
		}
		return total
	}
	r := Request{System: s, Alpha: alpha, Steps: []int{0, 12}}
	got := newSplitting(wholeFrame(s), r, model.Corrected, 6).values(t.Context(), model.NewMesh(r.Steps, 4), []*observable.Test{test})
	near(t, got[0][1], mean(d.Initial[0], 3), 1e-10)
}

func TestMeshesAreFineEnoughAndNoFiner(t *testing.T) {
	skipIfShort(t)
	s := threeState(t)
	for _, alpha := range []float64{0x1p-3, 0x1p-7, 0x1p-11} {
		r := request(t, s, alpha, 8, referenceTests...)
		solution := solved(t, r)
		for name, scheme := range meshesOf(t, r, false) {
			if name == model.ODE {
				continue
			}
			share := worstShare(t, r, solution, name, scheme.Mesh)
			if share > biasBound || scheme.Note != "" {
				t.Errorf("α = %g, %s: the bias is %.3f of the weak error; %s", alpha, name, share, scheme.Note)
			}
			if share < biasGoal/6 && scheme.Mesh.Length() >= len(r.Steps) {
				t.Errorf("α = %g, %s: %d substeps for a bias of only %.4f", alpha, name, scheme.Mesh.Length(), share)
			}
			reported := 0.0
			for i, bias := range scheme.Bias {
				reported = max(reported, largest(bias)/solution.Errors[name][i].Max)
			}
			near(t, reported, share, 1e-6, "reported bias", alpha, name)
		}
		if coarse := model.NewMesh(r.Steps, math.Inf(1)); alpha == 0x1p-11 && worstShare(t, r, solution, model.SDE, coarse) < biasBound {
			t.Error("the control, one substep between recorded steps, should miss the bound")
		}
	}
}

func TestScaleRuleKeepsTheBound(t *testing.T) {
	for seed := range cases(30) {
		s := system(t, randomProblem(seeded(100+seed), 2+seed%13, 3, 1+seed%6), model.Setup{AtFixedPoint: seed%4 == 0})
		r := request(t, s, 1/(s.NormA*float64(int(32)<<(seed%5))), 4/s.NormA, "sqerr", "var(theta1)")
		r.Models = []model.Process{model.SDE}
		mesh := model.NewMesh(r.Steps, (scaleRule{s, model.SDE, r.Alpha}).stride(2))
		if share := worstShare(t, r, solved(t, r), model.SDE, mesh); share > biasBound {
			t.Errorf("seed %d: the bias is %.3f of the weak error", seed, share)
		}
	}
}

func TestTinyStepsizesExtrapolateFromAPilot(t *testing.T) {
	skipIfShort(t)
	r := request(t, threeState(t), 0x1p-14, 4, "sqerr", "var(theta1)")
	solution, c := solved(t, r), &chooser{Request: r, frame: wholeFrame(r.System)}
	if p, _ := c.pilotFor(2); p.doublings == 0 || c.estimateErrors(t.Context()) != nil {
		t.Fatal("no pilot ran")
	}
	for name, errors := range solution.Errors {
		for i, weak := range errors {
			if ratio := c.errors[name][i] / weak.Max; !(ratio > 0.7 && ratio < 1.1) {
				t.Errorf("%s, %s: the estimate is %.3f of the weak error", name, r.Tests[i].Name, ratio)
			}
		}
	}
}

func TestAMeshIgnoresTheOtherModels(t *testing.T) {
	r := request(t, threeState(t), 0x1p-10, 8, "var(theta1)", "theta1")
	want := meshesOf(t, r, false)[model.Corrected]
	r.Models = []model.Process{model.Corrected}
	got := meshesOf(t, r, false)[model.Corrected]
	if !slices.Equal(got.Mesh.Substeps, want.Mesh.Substeps) || !slices.Equal(got.Bias[0], want.Bias[0]) || largest(got.Bias[1]) != 0 {
		t.Errorf("alone %v, among others %v", got, want)
	}
}

func TestStoppedPathsAreSeenAtEveryStep(t *testing.T) {
	r := request(t, threeState(t), 0x1p-8, 8, "theta1", "abs(theta1)")
	for name, scheme := range meshesOf(t, r, true) {
		if scheme.Mesh.Length() != r.last() || math.IsNaN(scheme.Bias[0][1]) != (name != model.ODE) {
			t.Errorf("%s: %d substeps, bias %g", name, scheme.Mesh.Length(), scheme.Bias[0][1])
		}
	}
	if bias := meshesOf(t, r, false)[model.SDE].Bias; bias[0][1] != 0 || !math.IsNaN(bias[1][1]) {
		t.Errorf("without a radius the biases are %g and %g", bias[0][1], bias[1][1])
	}
}

func TestAMissedBoundIsNoted(t *testing.T) {
	r := request(t, twoState(t, 0.003), 1, 4, "theta1^2")
	r.Models = []model.Process{model.SDE}
	if scheme := meshesOf(t, r, false)[model.SDE]; scheme.Mesh.Length() != 16*r.last() || !strings.Contains(scheme.Note, "theta1^2") {
		t.Errorf("%d substeps, note %q", scheme.Mesh.Length(), scheme.Note)
	}
}

// Under a schedule the drift of an average is not exact, so even the ODE and a mean have a bias.
func TestMeshesUnderASchedule(t *testing.T) {
	s := varied(t, algorithm.TD{}, model.Setup{Iterate: model.Average, AverageFrom: 0.25, Schedule: model.Schedule{Power: 0.7, Time: 1}})
	r := request(t, s, 0x1p-7, 8, "theta1", "var(theta1)")
	r.Models = []model.Process{model.ODE, model.Corrected}
	solution := solved(t, r)
	for process, scheme := range meshesOf(t, r, false) {
		for i, bias := range scheme.Bias {
			if share := largest(bias) / solution.Errors[process][i].Max; !(share <= biasGoal) {
				t.Errorf("%s, %s: the bias is %g of the weak error", process, r.Tests[i].Name, share)
			}
		}
		// The scheme's mean, by the matrices that the simulation uses.
		x, drift := append([]float64{1}, s.Diffusion(process, r.Alpha).Initial...), s.Generator(process, r.Alpha)
		for i, substeps := range scheme.Mesh.Substeps {
			if r.Steps[i] == s.AverageStart(r.last()) {
				clear(x[1+s.Moving():])
			}
			for j := range substeps + 1 {
				x = linalg.Apply(model.Flow(drift.Exponent(s.Splitting(r.Alpha, scheme.Mesh, i).Drift(j)), 1), x)
			}
		}
		bias := s.Readout(r.Alpha, r.last(), r.last()).Apply(x[1:])[0] - final(solution.Means[process][0])
		if got := scheme.Bias[0][len(r.Steps)-1]; math.Abs(bias) < 1e-9 || math.Abs(got-bias) > 1e-12 {
			t.Errorf("%s: the bias is given as %g, and is %g", process, got, bias)
		}
	}
}

func TestDoubledSubstepsMatchSingleOnes(t *testing.T) {
	const alpha, last, stride = 0x1p-8, 4096, 4
	s := varied(t, algorithm.TD{}, model.Setup{Iterate: model.Average})
	tests := parseTests(t, s, "var(theta1)")
	valueOver := func(interval int) (value float64, doubled bool) {
		r := Request{System: s, Alpha: alpha}
		for step := 0; step <= last; step += interval {
			r.Steps = append(r.Steps, step)
		}
		scheme := newSplitting(wholeFrame(s), r, model.SDE, 2)
		return scheme.values(t.Context(), model.NewMesh(r.Steps, stride), tests)[0][len(r.Steps)-1], len(scheme.substeps) > 0
	}
	got, doubled := valueOver(last / 2)
	want, alsoDoubled := valueOver(stride)
	if !doubled || alsoDoubled {
		t.Fatal("the two ways were not both taken")
	}
	near(t, got, want, 1e-11)
}
