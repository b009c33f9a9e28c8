package sim_test

import (
	"flag"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/algorithm"
	"github.com/tdsde/tdsde/model/diffusion"
	"github.com/tdsde/tdsde/runner/internal/job"
	"github.com/tdsde/tdsde/runner/internal/plan/method"
)

var lawPaths = flag.Int("law-paths", 8000, "the paths behind each law that is compared with a Gaussian simulation")

// gaussianValues simulates a model plainly: in each part of a step, half of the drift, a kick B(x)z with
// normal z, and the other half. It returns the first coordinate of the iterate at the last step.
func gaussianValues(spec job.Spec, last, parts, paths int) []float64 {
	s, random := spec.System, rand.New(rand.NewPCG(7, 7))
	diffusion := s.Diffusion(spec.Process, spec.Alpha)
	modes, _ := diffusion.Noise.Modes()
	halfDrifts := make([]*mat.Dense, last)
	for k := range halfDrifts {
		halfDrifts[k] = model.Flow(s.Generator(spec.Process,
			spec.Alpha).Exponent(s.Schedule.Span(spec.Alpha, float64(k), 1)), 0.5/float64(parts))
	}
	x, before := make([]float64, 1+s.D), make([]float64, 1+s.D)
	addProduct := func(m []float64, scale float64) {
		for i := range s.D {
			total := 0.0
			for j, v := range before {
				total += m[i*len(before)+j] * v
			}
			x[1+i] += scale * total
		}
	}
	drift := func(k int) {
		copy(before, x)
		clear(x[1:])
		addProduct(halfDrifts[k].RawMatrix().Data[len(x):], 1)
	}
	values, theta := make([]float64, paths), make([]float64, s.Width)
	for path := range values {
		x[0] = 1
		copy(x[1:], diffusion.Initial)
		for k := range last {
			if spec.Radius > 0 && floats.Norm(floats.AddTo(theta, s.ThetaStar[:s.Width], x[1:1+s.Width]),
				2) > spec.Radius {
				break
			}
			if k == s.AverageStart(last) {
				clear(x[1+s.Moving():])
			}
			size := s.Schedule.Stepsize(spec.Alpha, k) / math.Sqrt(float64(parts))
			for range parts {
				drift(k)
				copy(before, x)
				for _, mode := range modes {
					addProduct(mode.RawMatrix().Data, size*random.NormFloat64())
				}
				drift(k)
			}
		}
		values[path] = s.Readout(spec.Alpha, last, last).Apply(x[1:])[0]
	}
	slices.Sort(values)
	return values
}

// simulatedValues returns the same from the simulator, whose pieces are as long as its rule allows.
func simulatedValues(t *testing.T, spec job.Spec, process model.Process, last, paths int) []float64 {
	steps := slices.Compact([]int{0, spec.System.AverageStart(last), last})
	spec.Process, spec.KeepPaths = process, paths
	spec.Mesh = method.Discretize(spec, steps).Mesh
	simulator, values := build(spec), make([]float64, 0, paths)
	for first := 0; first < paths; first += 1024 {
		sums := must(simulator.Run(t.Context(), first, min(1024, paths-first)))
		for path := range sums.KeptPaths() {
			values = append(values, sums.Kept(path, len(steps)-1)[0])
		}
	}
	slices.Sort(values)
	return values
}

func TestLawsAgreeWithAFineGaussianSimulation(t *testing.T) {
	skipIfShort(t)
	const alpha, last, parts = 1.0 / 8, 16, 4
	td := func(setup model.Setup) *model.System { return threeStateWith(algorithm.TD{}, setup) }
	singular := stationary(fromMatrices([][]float64{{0.6, 0.4}, {0.3, 0.7}}, [][]float64{{1, 0}, {0, 2}},
		[][]float64{{1, 1, 0}, {0, 1, 1}}, 0.5, 0))
	for _, c := range []struct {
		name    string
		process model.Process
		system  *model.System
		radius  float64
	}{
		{"plain", model.SDE, threeState(nil), 0},
		{"plain", diffusion.IID, threeState(nil), 0},
		{"plain", diffusion.OU, threeState(nil), 0},
		{"fixed start", diffusion.Corrected, threeState([]float64{0, 0, 1}), 0},
		{"trace", model.SDE, threeStateWith(algorithm.TD{Lambda: 0.8}, model.Setup{}), 0},
		{"average", model.SDE, td(model.Setup{Iterate: model.Average, AverageFrom: 0.25}), 0},
		{"extrapolation", model.SDE, td(model.Setup{Iterate: model.Extrapolated}), 0},
		{"schedule", model.SDE, td(model.Setup{Schedule: model.Schedule{Power: 0.7, Time: 1}}), 0},
		{"radius", model.SDE, threeState(nil), 1.5},
		{"singular Γ", model.SDE, singular, 0},
	} {
		t.Run(c.process.String()+"/"+c.name, func(t *testing.T) {
			t.Parallel()
			spec := job.Spec{System: c.system, Process: c.process, Alpha: alpha, Seed: 1, Radius: c.radius}
			fine := gaussianValues(spec, last, parts, *lawPaths)
			distanceOf := func(process model.Process) float64 {
				return stat.KolmogorovSmirnov(fine, nil, simulatedValues(t, spec, process, last, *lawPaths), nil)
			}
			// two samples of one law are farther apart once in a thousand
			noise := 1.95 * math.Sqrt(2/float64(*lawPaths))
			got, recursion := distanceOf(c.process), distanceOf(model.TD)
			t.Logf("the simulator is at %.4f, the recursion at %.4f, and noise alone gives %.4f", got, recursion,
				0.87*noise/1.95)
			if got > 0.05*recursion+noise {
				t.Errorf("the distance is %.4f, and the recursion's %.4f", got, recursion)
			}
			if rival := map[bool]model.Process{true: model.SDE,
				false: diffusion.IID}[c.process == diffusion.IID]; max(recursion, distanceOf(rival)) < noise {
				t.Errorf("neither the recursion nor %s can be told from it", rival)
			}
		})
	}
}

// The floor keeps no law, so its distribution function is read from stationary probabilities.
func TestTheFloorsLawAgreesWithAFineGaussianSimulation(t *testing.T) {
	skipIfShort(t)
	const alpha, forgotten, parts = 1.0 / 4, 100, 2
	system := must(model.NewSystem(threeStateProblem(), algorithm.TD{}, model.Setup{AtFixedPoint: true}))
	spec := newSpec(system, model.SDE, alpha, 1, 1, "err1 < -1", "err1 < -0.5", "err1 < 0", "err1 < 0.5", "err1 < 1")
	fine := gaussianValues(spec, forgotten, parts, *lawPaths)
	distanceOf := func(process model.Process) (distance float64) {
		spec.Process, spec.Floor = process, true
		sums := run(t, spec, *lawPaths/8)
		for i, edge := range []float64{-1, -0.5, 0, 0.5, 1} {
			distance = max(distance, math.Abs(sums.Test(0, i).Mean-stat.CDF(edge, stat.Empirical, fine, nil)))
		}
		return distance
	}
	got := distanceOf(model.SDE)
	recursion := distanceOf(model.TD)
	noise := 1.95 / math.Sqrt(float64(*lawPaths))
	t.Logf("the simulator is at %.4f, and the recursion at %.4f", got, recursion)
	if got > 0.05*recursion+noise || recursion < noise {
		t.Errorf("the distance is %.4f, and the recursion's %.4f", got, recursion)
	}
}
