package sim_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/algorithm"
	"github.com/tdsde/tdsde/model/vec"
	"github.com/tdsde/tdsde/runner/internal/plan/method"
	"github.com/tdsde/tdsde/runner/internal/sim"
)

var workloads = []struct {
	name                          string
	states, successors, dimension int
	std                           float64
}{
	{"S", 5, 5, 2, 0}, {"S-noise", 5, 5, 2, 0.5}, {"M", 13, 2, 4, 0}, {"L", 500, 10, 16, 0},
	{"d8", 10, 2, 8, 0}, {"tabular19", 19, 2, 0, 0}, {"tabular100", 100, 6, 0, 0}, {"tabular400", 400, 6, 0, 0},
	{"d64", 200, 5, 64, 0}, {"d128", 400, 5, 128, 0},
}

// benchmark times blocks as a run does: with recording, and without set-up. It reports
// nanoseconds for a step of a path, and the share of that which sim.Cost foresees.
func benchmark(b *testing.B, process model.Process, steps int, stride float64) {
	b.Helper()
	for _, w := range workloads {
		for _, variant := range []string{"plain", "controlled", "radius"} {
			for _, kernel := range vec.Available() {
				b.Run(fmt.Sprintf("%s/%s/%s", w.name, variant, kernel.Name), func(b *testing.B) {
					s := stationary(randomProblem(w.states, w.successors, w.dimension, w.std))
					spec := newSpec(s, process, 1.0/256, steps, stride, "theta1")
					if variant == "radius" {
						spec.Radius, spec.Mesh = 100, model.NewMesh(spec.Mesh.Steps, 1)
					}
					spec.VarianceReduction, spec.Covariance = variant == "controlled", true
					simulator := must(sim.New(b.Context(), jobOf(spec), nil, kernel))
					paths := jobOf(spec).Method.BlockPaths
					length := spec.Mesh.Length()
					for b.Loop() {
						must(simulator.Run(b.Context(), 0, paths))
					}
					perPath := float64(b.Elapsed()) / float64(b.N*paths)
					b.ReportMetric(perPath/float64(length), "ns/step")
					b.ReportMetric(pathCost(spec)/perPath, "foreseen")
				})
			}
		}
	}
}

func BenchmarkTD(b *testing.B) { benchmark(b, model.TD, 8192, 1) }

func BenchmarkSDE(b *testing.B) { benchmark(b, model.SDE, 8192, 128) }

// BenchmarkSDEOverTD times a path of the SDE against one of 4,096 steps of the recursion, both
// as a default run has them.
func BenchmarkSDEOverTD(b *testing.B) {
	const steps = 4096
	for _, w := range []struct {
		states, successors, dimension int
		lambda                        float64
	}{
		{5, 5, 1, 0}, {5, 5, 2, 0}, {13, 2, 4, 0}, {10, 2, 8, 0}, {50, 3, 8, 0}, {50, 3, 8, 0.9}, {100, 3, 16, 0},
		{300, 6, 24, 0},
		{100, 5, 32, 0}, {100, 3, 32, 0.5}, {19, 2, 0, 0}, {25, 4, 0, 0}, {32, 4, 0, 0}, {100, 5, 40, 0},
		{100, 5, 48, 0}, {250, 3, 64, 0},
	} {
		problem := randomProblem(w.states, w.successors, w.dimension, 0)
		system := must(model.NewSystem(problem, algorithm.TD{Lambda: w.lambda}, model.Setup{}))
		b.Run(fmt.Sprintf("%dx%d/%s", w.states, system.D, system.Algorithm), func(b *testing.B) {
			var times, costs [2]float64
			var blocks [2]func()
			for i, process := range []model.Process{model.TD, model.SDE} {
				spec := newSpec(system, process, system.NaturalHorizon()/steps, steps, 1, "theta1", "sqerr",
					"var(theta1)")
				spec.VarianceReduction, spec.Covariance = true, true
				spec.Mesh = method.Discretize(spec, system.RecordedSteps(steps)).Mesh
				simulator, paths := build(spec), jobOf(spec).Method.BlockPaths
				costs[i] = pathCost(spec)
				blocks[i] = func() {
					began := time.Now()
					must(simulator.Run(b.Context(), 0, paths))
					times[i] += float64(time.Since(began)) / float64(paths)
				}
			}
			for b.Loop() {
				blocks[0]()
				blocks[1]()
			}
			b.ReportMetric(times[1]/times[0], "sde/td")
			for i, name := range []string{"td", "sde"} {
				b.ReportMetric(times[i]/float64(b.N)/1000, "µs/"+name)
				b.ReportMetric(costs[i]*float64(b.N)/times[i], "foreseen-"+name)
			}
		})
	}
}

// BenchmarkLaw times the default tests with and without a law, on paths of a middling length.
func BenchmarkLaw(b *testing.B) {
	tests := []string{"theta1", "theta1^2", "theta1*theta2", "theta2^4", "sqerr", "var(theta1)"}
	for name, tests := range map[string][]string{"without": tests, "with": append(tests, "law(theta1)")} {
		b.Run(name, func(b *testing.B) {
			spec := newSpec(threeState(nil), model.TD, 1.0/64, 512, 1, tests...)
			spec.VarianceReduction, spec.Covariance = true, true
			simulator := build(spec)
			for b.Loop() {
				must(simulator.Run(b.Context(), 0, 1024))
			}
		})
	}
}
