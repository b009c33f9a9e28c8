package sim_test

import (
	"fmt"
	"testing"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/vec"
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
					simulator, paths, length := must(sim.New(b.Context(), spec, kernel)), sim.BlockPaths(spec), spec.Mesh.Length()
					for b.Loop() {
						must(simulator.Run(b.Context(), 0, paths))
					}
					perPath := float64(b.Elapsed()) / float64(b.N*paths)
					b.ReportMetric(perPath/float64(length), "ns/step")
					b.ReportMetric(sim.Cost(spec)/perPath, "foreseen")
				})
			}
		}
	}
}

func BenchmarkTD(b *testing.B) { benchmark(b, model.TD, 8192, 1) }

func BenchmarkSDE(b *testing.B) { benchmark(b, model.SDE, 8192, 16) }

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
