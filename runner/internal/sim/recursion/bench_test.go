//go:build unix

package recursion

import (
	"fmt"
	"slices"
	"syscall"
	"testing"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/algorithm"
	"github.com/tdsde/tdsde/model/vec"
)

func processorTime() float64 {
	var usage syscall.Rusage
	must(0, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return float64(usage.Utime.Nano() + usage.Stime.Nano())
}

// BenchmarkEngines times the steps alone, in processor time. "foreseen" is the price over that time.
func BenchmarkEngines(b *testing.B) {
	decaying := model.Schedule{Power: 0.5, Steps: 1000}
	rules := []struct {
		name      string
		algorithm model.Algorithm
		setup     model.Setup
	}{
		{"td", algorithm.TD{}, model.Setup{}},
		{"trace", algorithm.TD{Lambda: 0.8}, model.Setup{}},
		{"etd", algorithm.ETD{}, model.Setup{}},
		{"tdc", algorithm.TDC{Eta: 1}, model.Setup{}},
		{"tdrc-trace", algorithm.TDC{Lambda: 0.5, Eta: 1, Beta: 1}, model.Setup{}},
		{"average", algorithm.TD{}, model.Setup{Iterate: model.Average}},
		{"schedule", algorithm.TD{}, model.Setup{Schedule: decaying}},
		{
			"garnet",
			algorithm.TD{},
			model.Setup{Schedule: decaying, Iterate: model.Average, Sampling: model.Sampling{Independent: true}},
		},
	}
	sizes := []struct {
		name string
		size
	}{
		{"S", size{states: 5, successors: 5, features: 2}},
		{"S-noise", size{states: 5, successors: 5, features: 2, noise: 0.5}},
		{"M", size{states: 13, successors: 2, features: 4}},
		{"d8", size{states: 10, successors: 3, features: 8}},
		{"L", size{states: 500, successors: 10, features: 16}},
		{"d32", size{states: 100, successors: 5, features: 32}},
		{"d64", size{states: 200, successors: 5, features: 64}},
		{"d128", size{states: 400, successors: 5, features: 128}},
		{"tabular10", size{states: 10, successors: 6, features: 10, entries: 1}},
		{"tabular100", size{states: 100, successors: 5, features: 100, entries: 1}},
		{"tabular400", size{states: 400, successors: 5, features: 400, entries: 1}},
		{"aggregated", size{states: 1000, successors: 200, features: 10, entries: 1}},
		{"tiles", size{states: 200, successors: 5, features: 100, entries: 4}},
	}
	for _, rule := range rules {
		for _, z := range sizes {
			b.Run(rule.name+"/"+z.name, func(b *testing.B) {
				s := must(model.NewSystem(z.problem(), rule.algorithm, rule.setup))
				for _, kernel := range vec.Available() {
					for _, use := range []string{"plain", "controlled", "radius"} {
						spec := Spec{
							System:     s,
							Alpha:      1.0 / 256,
							Controlled: use == "controlled",
							Stops:      use == "radius",
						}
						b.Run(fmt.Sprintf("%s/%s", kernel.Name, use), func(b *testing.B) { timeSteps(b, spec, kernel) })
					}
				}
			})
		}
	}
}

func timeSteps(b *testing.B, spec Spec, kernel *vec.Kernel) {
	b.Helper()
	const steps, tiles = 512, 8
	stepper, prices := newCheapest(spec, kernel).NewStepper(), cheapest(spec)
	var paths []*Paths
	for tile := range tiles {
		paths = append(paths, stepper.Start(newStreams(tile*vec.Lanes), spec.System.Initial))
	}
	if spec.Controlled {
		stepper.Linearize(slices.Repeat([]float64{1}, spec.System.D+1))
		prices.Step += prices.ControlStep
	}
	start := processorTime()
	for b.Loop() {
		for _, p := range paths {
			for step := 0; step < steps && spec.Stops; step++ {
				stepper.Advance(p, 1)
				stepper.SquaredNorms(p)
			}
			if !spec.Stops {
				stepper.Advance(p, steps)
			}
		}
	}
	step := (processorTime() - start) / float64(b.N*steps*tiles*vec.Lanes)
	b.ReportMetric(step, "ns/step")
	b.ReportMetric(prices.Step/step, "foreseen")
}
