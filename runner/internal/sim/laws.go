package sim

import (
	"context"
	"slices"
	"sync"

	"github.com/tdsde/tdsde/estimators"
	"github.com/tdsde/tdsde/model/observable"
	"github.com/tdsde/tdsde/model/vec"
	"github.com/tdsde/tdsde/runner/internal/job"
)

// Bins remembers the bins of the laws, for jobs that differ only in their process, pieces and seed.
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

// choose returns the bins of every law. The pilot's paths are used for nothing else.
func (b *Bins) choose(ctx context.Context, j job.Job, kernel *vec.Kernel) ([]lawBins, error) {
	if !j.Spec.TakesLaws() {
		return nil, nil
	}
	b.mutex.Lock()
	defer b.mutex.Unlock()
	if b.laws != nil {
		return b.laws, nil
	}
	pilot := job.Job{Spec: j.Spec.PilotSpec(), Method: j.Pilot}
	if err := pilot.Check(); err != nil {
		return nil, err
	}
	simulator, err := newSimulator(pilot, "pilot", kernel)
	if err != nil {
		return nil, err
	}
	paths, err := simulator.Run(ctx, 0, job.PilotPaths)
	if err != nil {
		return nil, err
	}
	for _, step := range job.LawSteps(j.Spec.Mesh.Steps) {
		pilotStep := slices.Index(pilot.Spec.Mesh.Steps, j.Spec.Mesh.Steps[step])
		for i, test := range j.Spec.Tests {
			if test.Kind == observable.Law {
				edges := estimators.ChooseEdges(keptValues(paths, pilotStep, test), test.Offset)
				b.laws = append(b.laws, lawBins{step, i, edges})
			}
		}
	}
	return b.laws, nil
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
