package continuous_test

import (
	"math"
	"slices"
	"testing"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/algorithm"
	"github.com/tdsde/tdsde/model/diffusion"
	"github.com/tdsde/tdsde/model/exact"
	. "github.com/tdsde/tdsde/model/exact/testdata/fixture" //nolint:revive // they read as local helpers
	"github.com/tdsde/tdsde/model/internal/linalg"
	"github.com/tdsde/tdsde/model/internal/numeric"
	"github.com/tdsde/tdsde/model/vec"
)

// These models mix the fields of a definition as none of the project's own do.
const (
	driftOnly diffusion.Process = 100 + iota
	startOnly
	noisyDriftOnly
	frozenOneStep
)

func init() {
	drift, start := diffusion.Corrected.Model().DriftCorrection, diffusion.Corrected.Model().StartCorrection
	diffusion.Register(driftOnly, diffusion.Model{Name: "drift only", DriftCorrection: drift})
	diffusion.Register(startOnly, diffusion.Model{Name: "start only", Noise: diffusion.LongRun, StartCorrection: start})
	diffusion.Register(noisyDriftOnly, diffusion.Model{Name: "noisy", Noise: diffusion.LongRun, DriftCorrection: drift})
	diffusion.Register(frozenOneStep, diffusion.Model{Name: "frozen", Noise: diffusion.OneStep, Frozen: true})
}

const alpha = 0x1p-4

// fromOneState starts where the start correction is not 0.
func fromOneState(t *testing.T, texts ...string) exact.Request {
	s := Varied(t, algorithm.TD{}, model.Setup{Start: []float64{0, 1, 0}})
	return exact.Request{
		System: s, Alpha: alpha, Steps: []int{0, 32, 4096}, Tests: ParseTests(t, s, texts...),
		Models: diffusion.Models(), Budget: math.Inf(1),
	}
}

func TestAModelsMomentsFollowItsDefinition(t *testing.T) {
	r := fromOneState(t, "err1", "var(theta1)")
	solution, err := exact.Solve(t.Context(), r)
	if err != nil {
		t.Fatal(err)
	}
	for _, process := range r.Models {
		d, curves := r.System.Diffusion(process, alpha), solution.Means[process]
		mean := linalg.Apply(model.Flow(d.Drift, 32*alpha), numeric.Homogeneous(d.Initial))
		Near(t, curves[0].Values[1], mean[1], 1e-12, process)
		if variance := curves[1].Values[1]; (variance > 0) != process.Random() {
			t.Errorf("%s has the variance %g", process, variance)
		}
		longRun, err := exact.Stationary(t.Context(), r.System, process, alpha, r.Tests, r.Budget)
		if err != nil {
			t.Fatal(err)
		}
		Near(t, 1+longRun[0].Value, 1+curves[0].Values[2], 1e-12, process, "long-run mean")
		Near(t, longRun[1].Value, curves[1].Values[2], 1e-10, process, "long-run variance")
	}
	atFixedPoint := r.System.Noise(diffusion.IID).Covariance([]float64{0, 0})
	Near(t, solution.Means[frozenOneStep][1].Values[2], alpha*r.System.Lyapunov(atFixedPoint).At(0, 0), 1e-10)
}

func TestACorrectionChangesNoPredictedVariance(t *testing.T) {
	r := fromOneState(t, "theta1")
	want, _ := exact.PredictVariances(t.Context(), r, model.SDE)
	for _, process := range []model.Process{startOnly, noisyDriftOnly, diffusion.Corrected} {
		if got, _ := exact.PredictVariances(t.Context(), r, process); !slices.Equal(got[0], want[0]) {
			t.Errorf("%s has %v, and the SDE %v", process, got[0], want[0])
		}
	}
}

func TestAModelsLimitAndBiasFollowItsDriftAndNoise(t *testing.T) {
	r := fromOneState(t, "var(theta1)", "theta1^4")
	limitOf := func(process model.Process) float64 {
		limit, _ := exact.StabilityLimit(r.System, process, 2)
		return limit
	}
	for process, like := range map[model.Process]model.Process{
		startOnly: model.SDE, noisyDriftOnly: diffusion.Corrected, frozenOneStep: diffusion.OU,
	} {
		if got, want := limitOf(process), limitOf(like); got != want {
			t.Errorf("%s has the limit %g, and %s has %g", process, got, like, want)
		}
	}
	for _, process := range r.Models {
		bias, _ := exact.SchemeBias(t.Context(), r, process, model.NewMesh(r.Steps, 8))
		if size := vec.Largest(slices.Concat(bias...)); (size > 0) != process.Random() || !(size < 0.01) {
			t.Errorf("%s has a bias of %g", process, size)
		}
	}
}
