package runner

import (
	"context"
	"slices"

	"github.com/tdsde/tdsde/runner/experiment"
	"github.com/tdsde/tdsde/runner/internal/plan"
	"github.com/tdsde/tdsde/runner/internal/pool"
	"github.com/tdsde/tdsde/runner/internal/sim"
	"github.com/tdsde/tdsde/runner/internal/tabulate"
	"github.com/tdsde/tdsde/runner/report"
	"github.com/tdsde/tdsde/runner/tables"
)

func drawnVariants(e *experiment.Experiment) []string {
	problems := make([]tables.Problem, len(e.Variants))
	for i, v := range e.Variants {
		problems[i] = tables.Problem{Variant: v.Name, Swept: v.Swept}
	}
	return report.DrawnInFull(problems)
}

// keepPaths returns how many sample paths each job of a variant keeps.
func (s *session) keepPaths(v *experiment.Variant) int {
	if v.KeepsOnlyDrawn && !slices.Contains(s.drawn, v.Name) {
		return 0
	}
	return v.KeepPaths
}

// withKeptPaths returns sums that have the sample paths which the plan keeps. Saved work
// lacks them if the variant was not drawn before its sweep grew, and then those few are run again.
func (s *session) withKeptPaths(ctx context.Context, v *plan.Variant, sums tabulate.Sums) (tabulate.Sums, error) {
	jobs := v.Jobs()
	kept := make([]*sim.Sums, len(jobs))
	var tasks []pool.Task
	for i, j := range jobs {
		if j.Spec.KeepPaths == 0 {
			continue
		}
		kept[i] = sums(j)
		wanted := min(j.Spec.KeepPaths, kept[i].Paths)
		runAgain := func(ctx context.Context) error {
			simulator, err := j.NewSimulator(ctx, s.kernel)
			if err == nil {
				kept[i], err = simulator.Run(ctx, 0, wanted)
			}
			return err
		}
		if kept[i].KeptPaths() < wanted {
			tasks = append(tasks, pool.Task{Run: runAgain})
		}
	}
	if err := s.workers.Run(ctx, slices.Values(tasks)); err != nil {
		return sums, err
	}
	return func(j *plan.Job) *sim.Sums { return kept[slices.Index(jobs, j)] }, nil
}
