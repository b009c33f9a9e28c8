package job

import (
	"slices"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/observable"
)

// PilotPaths is the number of paths from which the bins of a law are chosen.
const PilotPaths = 128

// TakesLaws reports whether the law of some test is counted.
func (spec Spec) TakesLaws() bool {
	return !spec.Floor && spec.HasTest(func(t *observable.Test) bool { return t.Kind == observable.Law })
}

// LawSteps returns the indices of the first recorded steps at or after each quarter of the run.
func LawSteps(recorded []int) (indices []int) {
	for _, quarter := range model.Quarters(recorded[len(recorded)-1]) {
		index, _ := slices.BinarySearch(recorded, quarter)
		indices = append(indices, index)
	}
	return slices.Compact(indices)
}

// PilotSpec asks for a few paths of the recursion, seen only where the laws are taken. Nothing
// in it depends on the process or the seed, so all the processes of a stepsize get the same bins.
func (spec Spec) PilotSpec() Spec {
	steps := []int{0, spec.AverageStart()}
	for _, index := range LawSteps(spec.Mesh.Steps) {
		steps = append(steps, spec.Mesh.Steps[index])
	}
	slices.Sort(steps)
	return Spec{
		System:    spec.System,
		Process:   model.TD,
		Alpha:     spec.Alpha,
		Mesh:      model.Mesh{Steps: slices.Compact(steps)},
		Radius:    spec.Radius,
		KeepPaths: PilotPaths,
	}
}
