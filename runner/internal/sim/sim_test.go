package sim_test

import (
	"bytes"
	"context"
	"errors"
	"math"
	"runtime"
	"slices"
	"sync"
	"testing"

	"github.com/tdsde/tdsde/estimators"
	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/algorithm"
	"github.com/tdsde/tdsde/model/diffusion"
	"github.com/tdsde/tdsde/model/vec"
	"github.com/tdsde/tdsde/runner/internal/job"
	"github.com/tdsde/tdsde/runner/internal/sim"
)

// fullSpec asks for everything that a block can record.
func fullSpec(s *model.System, process model.Process) job.Spec {
	spec := newSpec(s, process, 1.0/32, 1, 1, "theta1", "var(theta1)", "sqrt(abs(err1))")
	spec.Mesh = model.NewMesh([]int{0, 1, 4, 43}, 1)
	spec.VarianceReduction = true
	spec.Covariance = true
	spec.KeepPaths = 100
	return spec
}

func stored(s *sim.Sums) []byte { return must(s.MarshalBinary()) }

func near(a, b estimators.Estimate) bool {
	return math.Abs(a.Mean-b.Mean) <= 1e-9*math.Abs(b.Mean)+1e-14 && math.Abs(a.Stderr-b.Stderr) <= 1e-7*b.Stderr+1e-14
}

func TestKernelsGiveTheSameBits(t *testing.T) {
	kernels := vec.Available()
	if len(kernels) == 1 {
		t.Skip("this build has only the portable kernel")
	}
	for _, s := range shapes() {
		for _, radius := range []float64{0, 2} {
			spec := fullSpec(s.system, s.process)
			spec.Radius = radius
			var results [][]byte
			for _, k := range kernels {
				results = append(results, stored(must(must(sim.New(t.Context(), jobOf(spec), nil, k)).Run(t.Context(),
					7, 83))))
			}
			if len(slices.CompactFunc(results, bytes.Equal)) != 1 {
				t.Errorf("%s, %s, radius %g: the kernels differ", s.name, s.process, radius)
			}
		}
	}
}

// Another processor may round the tables differently, hence the tolerance.
func TestStreamVersionIsFrozen(t *testing.T) {
	golden := map[int][]float64{3: {
		-2.18288862237, -2.12673639428, 0.80123062861, 1.93651197570, 0.65579981698, -0.85965161307, 0.48557486370,
		-0.30296863169, 2.58561220632, -2.18180694765, -2.17951242211, -2.18066138367, -2.13403245957, -0.87828169524,
		-3.58775340228, -0.59469949601, -0.59465981402, -0.59466469698, 1.24700544353, 1.09922731285,
	}}[sim.StreamVersion]
	var got []float64
	for _, s := range shapes() {
		got = append(got, run(t, fullSpec(s.system, s.process), 70).Test(3, 0).Mean)
	}
	for _, process := range []model.Process{model.TD, model.SDE} {
		spec := newSpec(threeState(nil), process, 1.0/4, 1, 1, "sqerr")
		spec.Floor = true
		got = append(got, run(t, spec, 3).Test(0, 0).Mean)
	}
	if !slices.EqualFunc(got, golden, func(a, b float64) bool { return math.Abs(a-b) < 1e-9 }) {
		t.Errorf("the paths have changed, which needs a new StreamVersion:\n%.11f", got)
	}
}

func TestAPathDependsOnlyOnItsIndex(t *testing.T) {
	for _, s := range shapes() {
		spec := fullSpec(s.system, s.process)
		simulator := build(spec)
		whole := must(simulator.Run(t.Context(), 0, 131))
		parts := make([]*sim.Sums, 3)
		var wg sync.WaitGroup
		for i, span := range [][2]int{{0, 1}, {1, 70}, {71, 60}} {
			wg.Go(func() { parts[i] = must(simulator.Run(t.Context(), span[0], span[1])) })
		}
		wg.Wait()
		before := stored(parts[1])
		merged := sim.Merge(sim.Merge(parts[0], parts[1]), parts[2])
		if merged.Paths != 131 || merged.KeptPaths() != 100 || !bytes.Equal(before, stored(parts[1])) {
			t.Fatalf("%s: the merge has %d paths and keeps %d, or changed its argument", s.name, merged.Paths,
				merged.KeptPaths())
		}
		for p := range 100 {
			if !slices.Equal(merged.Kept(p, 3), whole.Kept(p, 3)) {
				t.Fatalf("%s, %s: path %d depends on its block", s.name, s.process, p)
			}
		}
		last := min(s.system.D, 16) - 1
		for test := range spec.Tests {
			if !near(merged.Test(3, test), whole.Test(3, test)) ||
				!near(merged.Covariance(3, last, last), whole.Covariance(3, last, last)) {
				t.Errorf("%s, %s: merged parts give %v, and the whole %v", s.name, s.process, merged.Test(3, test),
					whole.Test(3, test))
			}
		}
	}
}

func TestStreamsDifferBySeedAndProcess(t *testing.T) {
	spec := fullSpec(threeState(nil), model.SDE)
	other, rival := spec, spec
	other.Seed, rival.Process = 2, diffusion.Corrected // on shared noise, corrected would stay close to sde
	base := run(t, spec, 64)
	for _, changed := range []job.Spec{other, rival} {
		sums, distance := run(t, changed, 64), 0.0
		for p := range 64 {
			distance += math.Pow(sums.Kept(p, 3)[0]-base.Kept(p, 3)[0], 2) / 64
		}
		if distance < base.Covariance(3, 0, 0).Mean {
			t.Errorf("seed %d of %s shares its noise with seed 1 of sde", changed.Seed, changed.Process)
		}
	}
}

func TestRunTakesAnyCount(t *testing.T) {
	spec := fullSpec(threeState(nil), model.TD)
	if sums := run(t, spec, 10007); sums.Paths != 10007 {
		t.Errorf("ran %d paths, want 10007", sums.Paths)
	}
	one := run(t, spec, 1)
	if got := one.Test(3, 0); got.Mean != one.Kept(0, 3)[0] || !math.IsNaN(got.Stderr) ||
		!math.IsNaN(one.Test(3, 1).Mean) {
		t.Errorf("one path gives the mean %v and the variance %v", got, one.Test(3, 1))
	}
	if _, err := build(spec).Run(t.Context(), 0, 0); err == nil {
		t.Error("no paths gave no error")
	}
}

func TestNoiselessProcessesHaveNoError(t *testing.T) {
	cycle := stationary(fromMatrices([][]float64{{0, 1}, {1, 0}}, [][]float64{{0, 1}, {-1, 0}}, [][]float64{{1}, {2}},
		0.5, 0))
	for _, spec := range []job.Spec{fullSpec(threeState(nil), diffusion.ODE), fullSpec(cycle, model.SDE),
		fullSpec(cycle, diffusion.OU)} {
		flow, want := model.Flow(spec.System.Drift(), 43*spec.Alpha), 0.0
		for i, e := range spec.System.Initial {
			want += flow.At(1, 1+i) * e
		}
		sums := sim.Merge(run(t, spec, 70), run(t, spec, 90))
		if got := sums.Test(3, 0); math.Abs(got.Mean-want) > 1e-12 || got.Stderr != 0 || sums.KeptPaths() != 160 {
			t.Errorf("%s gives %v, want exactly %g", spec.Process, got, want)
		}
		if zero := (estimators.Estimate{}); sums.Test(3, 1) != zero || sums.Covariance(3, 0, 0) != zero {
			t.Errorf("%s has the variance %v", spec.Process, sums.Test(3, 1))
		}
	}
}

func TestDivergenceVoidsTheMeans(t *testing.T) {
	spec := fullSpec(threeState(nil), model.TD)
	spec.Alpha, spec.Mesh = 8, model.NewMesh(model.RecordedSteps(400), 1)
	sums, partly := run(t, spec, 100), false
	for step := range spec.Mesh.Steps {
		lost := 0
		for p := range 100 {
			if e := sums.Kept(p, step); e == nil {
				lost++
			} else if !(max(math.Abs(e[0]), math.Abs(e[1])) <= 2e100) {
				t.Fatalf("path %d is kept at %v", p, e)
			}
		}
		noMean, noCovariance := math.IsNaN(sums.Test(step, 0).Mean), math.IsNaN(sums.Covariance(step, 0, 1).Mean)
		if lost != sums.Diverged(step) || noMean != (lost > 0) || lost > 0 && !noCovariance {
			t.Fatalf("step %d: %d paths are lost, %d counted, and the mean is %v", step, lost, sums.Diverged(step),
				sums.Test(step, 0))
		}
		partly = partly || lost > 0 && lost < 100
	}
	if last := len(spec.Mesh.Steps) - 1; !partly || sums.Diverged(last) != 100 {
		t.Errorf("%d paths diverge, and they should all, one by one", sums.Diverged(last))
	}
	spec.Floor = true
	if floor := run(t, spec, 100); floor.Diverged(0) == 0 || !math.IsNaN(floor.Test(0, 0).Mean) {
		t.Errorf("an unstable floor is %v", floor.Test(0, 0))
	}
}

func TestControlVariatesNeverDoMuchHarm(t *testing.T) {
	spec := newSpec(twoState(0.003), model.TD, 1, 200, 1, "theta1", "var(theta1)", "sqrt(abs(theta1))")
	plain := run(t, spec, 1000)
	spec.VarianceReduction = true
	controlled := run(t, spec, 1000)
	for step := 1; step < len(spec.Mesh.Steps); step++ {
		for test := range spec.Tests {
			if a, b := controlled.Test(step, test), plain.Test(step, test); !(a.Stderr <= 1.25*b.Stderr) {
				t.Fatalf("step %d of %s is %v with control variates, and %v without", step, spec.Tests[test].Name, a, b)
			}
		}
	}
}

func TestCancelledRunEnds(t *testing.T) {
	for _, process := range []model.Process{model.TD, model.SDE} {
		spec := newSpec(threeState(nil), process, 1e-12, 8e12, 1, "theta1")
		simulator := build(spec)
		ctx, cancel := context.WithCancel(t.Context())
		go cancel()
		if _, err := simulator.Run(ctx, 0, 64); !errors.Is(err, context.Canceled) {
			t.Errorf("%s ends with %v", process, err)
		}
		spec.VarianceReduction = true
		if _, err := sim.New(ctx, jobOf(spec), nil, vec.Available()[0]); !errors.Is(err, context.Canceled) {
			t.Errorf("the set-up of %s ends with %v", process, err)
		}
	}
}

func TestAbsurdLengthsAreForeseen(t *testing.T) {
	for _, alpha := range []float64{1e-20, 1e-300} {
		spec := newSpec(threeState(nil), model.TD, alpha, 1, 1, "sqerr")
		spec.Floor = true
		_, err := sim.New(t.Context(), jobOf(spec), nil, vec.Available()[0])
		if cost := pathCost(spec); !(cost > 1e20) || math.IsInf(cost, 0) || jobOf(spec).Method.BlockPaths != 64 ||
			err == nil {
			t.Errorf("α = %g costs %g in blocks of %d, with the error %v", alpha, cost, jobOf(spec).Method.BlockPaths,
				err)
		}
	}
}

// liveBytes measures the heap that a value keeps alive.
func liveBytes(create func() any) int {
	var before, after runtime.MemStats
	runtime.GC()
	runtime.GC() // the second empties the pools
	runtime.ReadMemStats(&before)
	value := create()
	runtime.GC()
	runtime.GC()
	runtime.ReadMemStats(&after)
	runtime.KeepAlive(value)
	return int(after.HeapAlloc) - int(before.HeapAlloc)
}

func TestMemoryGrowsWithNeitherStepsNorPaths(t *testing.T) {
	for _, process := range []model.Process{model.TD, model.SDE} {
		system := threeState(nil)
		held := func(steps, paths, kept int) int {
			spec := newSpec(system, process, 1.0/8, steps, 1, "sqerr", "law(theta1)")
			spec.VarianceReduction, spec.KeepPaths = true, kept
			return liveBytes(func() any {
				simulator := build(spec)
				return []any{simulator, must(simulator.Run(t.Context(), 0, paths))}
			})
		}
		held(64, 64, 0) // fills the system's own caches
		const slack = 32 << 10
		base := held(256, 64, 0)
		longer := held(1<<14, 64, 0)
		more := held(256, 1<<13, 0)
		keeping := held(256, 256, 256)
		if longer > base+slack || more > base+slack || keeping < base+slack {
			t.Errorf("%s holds %d bytes; %d for 64 times the steps, %d for 128 times the paths, "+
				"and %d if it keeps some", process, base, longer, more, keeping)
		}
	}
}

func TestBadSpecsAreRefused(t *testing.T) {
	for name, spoil := range map[string]func(*job.Spec){
		"process":   func(s *job.Spec) { s.Process = -1 },
		"stepsize":  func(s *job.Spec) { s.Alpha = math.NaN() },
		"no steps":  func(s *job.Spec) { s.Mesh = model.Mesh{} },
		"no pieces": func(s *job.Spec) { s.Mesh.Pieces = nil },
		"unrecorded average": func(s *job.Spec) {
			s.System = threeStateWith(algorithm.TD{}, model.Setup{Iterate: model.Average, AverageFrom: 0.5})
		},
		"floor of a schedule": func(s *job.Spec) {
			s.System = threeStateWith(algorithm.TD{}, model.Setup{Schedule: model.Schedule{Power: 1, Steps: 1}})
			s.Floor = true
		},
		"repeated":   func(s *job.Spec) { s.Mesh.Steps[2] = 1 },
		"long piece": func(s *job.Spec) { s.Radius, s.Mesh = 5, model.NewMesh(s.Mesh.Steps, 2) },
	} {
		j := jobOf(fullSpec(threeState(nil), model.SDE))
		spoil(&j.Spec)
		if _, err := sim.New(t.Context(), j, nil, vec.Available()[0]); err == nil {
			t.Errorf("%s: no error", name)
		}
	}
}

func TestAMethodThatDoesNotFitIsRefused(t *testing.T) {
	for _, process := range []model.Process{model.TD, model.SDE} {
		for name, spoil := range map[string]func(*job.Method){
			"none":      func(m *job.Method) { *m = job.Method{} },
			"engine":    func(m *job.Method) { m.Engine = job.Sparse }, // the features are dense
			"control":   func(m *job.Method) { m.Control = "cubic" },
			"stretches": func(m *job.Method) { m.Stretches = []int{0} },
		} {
			j := jobOf(fullSpec(threeState(nil), process))
			spoil(&j.Method)
			if _, err := sim.New(t.Context(), j, nil, kernel()); err == nil {
				t.Errorf("%s, %s: no error", process, name)
			}
		}
	}
}

// Each part of a method leaves its mark on the sums, so the simulator has put none of its own in its place.
func TestTheSimulatorObeysTheMethod(t *testing.T) {
	sumsOf := func(j job.Job) []byte {
		return stored(must(must(sim.New(t.Context(), j, nil, kernel())).Run(t.Context(), 0, 256)))
	}
	for process, otherEngine := range map[model.Process]job.Engine{model.TD: job.General, model.SDE: job.MatrixFree} {
		usual := jobOf(fullSpec(threeState(nil), process))
		usual.Method.Control, usual.Method.Stretches = job.QuadraticControl, []int{8}
		for name, change := range map[string]func(*job.Method){
			"engine":    func(m *job.Method) { m.Engine, m.Depth = otherEngine, 1 },
			"control":   func(m *job.Method) { m.Control = job.LinearControl },
			"block":     func(m *job.Method) { m.BlockPaths = 64 },
			"stretches": func(m *job.Method) { m.Stretches = []int{16} },
		} {
			changed := usual
			change(&changed.Method)
			if bytes.Equal(sumsOf(changed), sumsOf(usual)) {
				t.Errorf("%s: another %s gives the same sums", process, name)
			}
		}
	}
}
