package sim

import (
	"context"
	"slices"
	"sync"

	"github.com/tdsde/tdsde/estimators"
	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/observable"
	"github.com/tdsde/tdsde/model/vec"
)

// Bins remembers the bins of the laws, for Specs that differ only in their process, pieces and seed.
// Its zero value is ready for use, and it is safe for concurrent use.
type Bins struct {
	mutex sync.Mutex
	laws  []lawBins
}

// lawBins says where one law is counted.
type lawBins struct {
	step, test int
	edges      []float64
}

func isLaw(t *observable.Test) bool { return t.Kind == observable.Law }

func (spec Spec) takesLaws() bool { return !spec.Floor && spec.hasTest(isLaw) }

// lawSteps returns the indices of the first recorded steps at or after each quarter of the run.
func lawSteps(spec Spec) (indices []int) {
	for _, quarter := range model.Quarters(spec.lastStep()) {
		index, _ := slices.BinarySearch(spec.Mesh.Steps, quarter)
		indices = append(indices, index)
	}
	return slices.Compact(indices)
}

// pilotSpec asks for a few paths of the recursion, seen only where the laws are taken. Nothing
// in it depends on the process or the seed, so all the processes of a stepsize get the same bins.
func pilotSpec(spec Spec) Spec {
	steps := []int{0, spec.averageStart()}
	for _, index := range lawSteps(spec) {
		steps = append(steps, spec.Mesh.Steps[index])
	}
	slices.Sort(steps)
	mesh := model.Mesh{Steps: slices.Compact(steps)}
	return Spec{System: spec.System, Process: model.TD, Alpha: spec.Alpha, Mesh: mesh, Radius: spec.Radius, KeepPaths: pilotPaths}
}

// chooseBins returns the bins of every law. The pilot's paths are used for nothing else.
func chooseBins(ctx context.Context, spec Spec, kernel *vec.Kernel) ([]lawBins, error) {
	if !spec.takesLaws() {
		return nil, nil
	}
	shared := spec.Bins
	if shared == nil {
		shared = new(Bins)
	}
	shared.mutex.Lock()
	defer shared.mutex.Unlock()
	if shared.laws != nil {
		return shared.laws, nil
	}
	pilot := pilotSpec(spec)
	simulator, err := newSimulator(newPlan(pilot), kernel, pilot.key("pilot"))
	if err != nil {
		return nil, err
	}
	paths, err := simulator.Run(ctx, 0, pilotPaths)
	if err != nil {
		return nil, err
	}
	for _, step := range lawSteps(spec) {
		seen := slices.Index(pilot.Mesh.Steps, spec.Mesh.Steps[step])
		for i, test := range spec.Tests {
			if isLaw(test) {
				shared.laws = append(shared.laws, lawBins{step, i, estimators.ChooseEdges(keptValues(paths, seen, test), test.Offset)})
			}
		}
	}
	return shared.laws, nil
}

// keptValues returns a test's values on the kept paths that have not diverged.
func keptValues(sums *Sums, step int, test *observable.Test) (values []float64) {
	for path := range sums.KeptPaths() {
		e := sums.Kept(path, step)
		if e != nil {
			values = append(values, test.Value(e))
		}
	}
	return values
}
