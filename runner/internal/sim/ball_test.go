package sim_test

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/diffusion"
	"github.com/tdsde/tdsde/runner/internal/job"
	"github.com/tdsde/tdsde/runner/internal/sim"
)

func thetaNorm(s *model.System, e []float64) float64 {
	return floats.Norm(floats.AddTo(make([]float64, s.D), e, s.ThetaStar), 2)
}

// Paths that never stop, seen at every step, say where each should have stopped.
func TestPathsStopAtTheirFirstStepOutside(t *testing.T) {
	skipIfShort(t)
	const steps, paths = 60, 70
	every := make([]int, steps+1)
	for k := range every {
		every[k] = k
	}
	for _, s := range shapes() {
		spec := job.Spec{System: s.system, Process: s.process, Alpha: 1.0 / 8, Mesh: model.NewMesh(every, 0.5),
			Radius: 1e9, KeepPaths: paths}
		free, peaks := run(t, spec, paths), make([]float64, paths)
		for p := range peaks {
			for k := range every {
				peaks[p] = max(peaks[p], thetaNorm(s.system, free.Kept(p, k)))
			}
		}
		spec.Radius = slices.Sorted(slices.Values(peaks))[paths/2] * (1 + 1e-9)
		spec.Mesh = model.NewMesh([]int{0, 7, steps}, 0.5)
		sums, stopped := run(t, spec, paths), 0
		for p, peak := range peaks {
			k := 0
			for k < steps && thetaNorm(s.system, free.Kept(p, k)) <= spec.Radius {
				k++
			}
			if !slices.Equal(sums.Kept(p, 2), free.Kept(p, k)) ||
				!slices.Equal(sums.Kept(p, 1), free.Kept(p, min(k, 7))) {
				t.Fatalf("%s, %s: path %d does not rest where it was at step %d", s.name, s.process, p, k)
			}
			if peak > spec.Radius {
				stopped++
			}
		}
		if sums.Stopped(2) != stopped || stopped == 0 {
			t.Errorf("%s, %s: %d paths stopped, want %d", s.name, s.process, sums.Stopped(2), stopped)
		}
	}
}

func TestAStartOutsideStopsAtOnce(t *testing.T) {
	for _, process := range []model.Process{model.TD, model.SDE, diffusion.ODE} {
		spec := fullSpec(threeState(nil), process)
		spec.Radius = 1.4 // ‖θ₀‖ = √2
		if sums := run(t, spec, 100); sums.Stopped(0) != 100 || sums.Test(3, 0) != sums.Test(0, 0) ||
			sums.Test(3, 0).Stderr != 0 {
			t.Errorf("%s: %d paths stop at once, and they end at %v", process, sums.Stopped(0), sums.Test(3, 0))
		}
	}
}

// Stopped moments have no exact value, so many plain paths stand in for it.
func TestControlVariatesStayUnbiasedInABall(t *testing.T) {
	skipIfShort(t)
	const seeds = 60
	for _, process := range []model.Process{model.TD, model.SDE} {
		spec := newSpec(threeState([]float64{0, 1, 0}), process, 1.0/16, 1, 1, "theta1", "var(theta1)")
		spec.Mesh, spec.Seed = model.NewMesh([]int{0, 100}, 1), seeds
		spec.Radius = 2.8
		reference := run(t, spec, 150_000)
		if share := float64(reference.Stopped(1)) / 150_000; share < 0.05 || share > 0.5 {
			t.Fatalf("%s: the radius stops %.2f of the paths", process, share)
		}
		spec.VarianceReduction = true
		covered, pooled := 0, (*sim.Sums)(nil)
		for spec.Seed = range uint64(seeds) {
			sums := run(t, spec, 500)
			for test := range spec.Tests {
				if score(sums.Test(1, test), reference.Test(1, test).Mean) < 1.96 {
					covered++
				}
			}
			if pooled != nil {
				sums = sim.Merge(pooled, sums)
			}
			pooled = sums
		}
		for test := range spec.Tests {
			got, want := pooled.Test(1, test), reference.Test(1, test)
			apart := func(mean float64) float64 { return math.Abs(got.Mean-mean) / math.Hypot(got.Stderr, want.Stderr) }
			reduced := got.Stderr < 0.9*math.Sqrt(150_000.0/(500*seeds))*want.Stderr
			if !(apart(want.Mean) < 3.5) || apart(1.05*want.Mean) < 3.5 || covered < 105 || !reduced {
				t.Errorf("%s: got %v, want %v; %d of 120 intervals cover", process, got, want, covered)
			}
		}
	}
}
