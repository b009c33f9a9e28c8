package claims

import (
	"context"
	"fmt"
	"slices"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/cost"
	"github.com/tdsde/tdsde/model/diffusion"
	"github.com/tdsde/tdsde/model/observable"
	"github.com/tdsde/tdsde/runner"
	"github.com/tdsde/tdsde/runner/experiment"
	"github.com/tdsde/tdsde/runner/internal/plan"
	"github.com/tdsde/tdsde/runner/tables"
)

// A trial is an experiment that a claim sets up.
type trial struct {
	system    *model.System
	stepsizes []float64
	horizon   float64
	tests     []*observable.Test
	processes []model.Process // those to simulate
	paths     float64         // as many as are wanted; fewer are run if the allowance says so
	radii     []float64       // each is a variant, named by its index
	floor     bool            // the paths are the floor's
	aside     bool            // no outcome turns on it
}

// newTrial returns a trial on the study's stepsizes and horizon.
func (s *study) newTrial(system *model.System, tests ...string) (trial, error) {
	t := trial{system: system, stepsizes: s.stepsizes(), horizon: s.horizon, radii: []float64{0}}
	if t.tooLong() {
		return t, tooManyOps
	}
	for _, text := range tests {
		test, err := observable.New(text, system)
		if err != nil {
			return t, err
		}
		t.tests = append(t.tests, test)
	}
	return t, nil
}

// tooLong reports whether the paths at the smallest stepsize are past an experiment's limit.
func (t trial) tooLong() bool { return t.horizon/last(t.stepsizes) > experiment.MaxSteps }

// steps returns the recorded steps at a stepsize.
func (t trial) steps(alpha float64) []int {
	return t.system.RecordedSteps((&experiment.Variant{Horizon: t.horizon}).StepsAt(alpha))
}

func (t trial) models() []model.Process {
	return slices.DeleteFunc(slices.Clone(t.processes), func(p model.Process) bool { return p == model.TD })
}

// pathCost returns the cost of one path of a process at a stepsize.
func (t trial) pathCost(process model.Process, alpha float64) float64 {
	asked := &experiment.Variant{
		System: t.system, Horizon: t.horizon, Tests: t.tests, Radius: t.radii[0], VarianceReduction: true,
	}
	return plan.PathCost(asked, process, alpha, t.floor)
}

// roundCost returns that of one path of each process at each stepsize and radius.
func (t trial) roundCost() (total float64) {
	for _, alpha := range t.stepsizes {
		for _, process := range t.processes {
			total += t.pathCost(process, alpha)
		}
	}
	return total * float64(len(t.radii))
}

// experimentOf returns a trial's experiment, with the paths left to a budget.
func (s *study) experimentOf(t trial, budget float64) *experiment.Experiment {
	e := &experiment.Experiment{Swept: len(t.radii) > 1}
	for i, radius := range t.radii {
		v := *s.variant
		v.Name, v.Swept, v.Warnings = fmt.Sprint(i), nil, nil
		v.System, v.Stepsizes, v.Horizon, v.Steps, v.Radius = t.system, t.stepsizes, t.horizon, 0, radius
		v.Tests, v.Models, v.Paths, v.Budget = t.tests, t.models(), nil, cost.Duration(budget)
		v.Floor, v.Exact, v.VarianceReduction, v.KeepPaths, v.Precision = experiment.Off, experiment.Off, true, 0, 0
		e.Variants = append(e.Variants, &v)
	}
	return e
}

// simulate runs a trial on a share of what is left of the allowance. If too few paths are affordable, its tables are empty and paths is 0.
func (s *study) simulate(ctx context.Context, t trial, share float64) (set *tables.Set, paths int, err error) {
	paths = s.buySamples(t.roundCost(), t.paths, share)
	if paths == 0 {
		return &tables.Set{}, 0, nil
	}
	const checksShare = 1.0 / 8 // for what a run works out beside its paths, such as which moments are stable
	e := s.experimentOf(t, checksShare*s.limit/float64(len(t.radii)))
	for _, v := range e.Variants {
		v.Paths, v.FloorPaths = map[model.Process]int{model.TD: 0}, paths
		for _, process := range t.processes {
			v.Paths[process] = paths
		}
		if t.floor {
			v.Floor = experiment.On
		}
	}
	set, err = runner.Run(ctx, e, s.options)
	return set, paths, err
}

// settle runs a trial that has no exact values to fall back on, with paths where the verdicts on the diffusion need them.
// The first decisive tests are those on which the claim turns.
func (s *study) settle(ctx context.Context, t trial, decisive int) (weakErrors, error) {
	if t.tooLong() {
		return weakErrors{}, tooManyOps
	}
	t.processes = slices.Compact(slices.Sorted(slices.Values([]model.Process{model.TD, s.diffusion, diffusion.ODE, diffusion.IID})))
	set, err := runner.Run(ctx, s.experimentOf(t, s.left()), s.options)
	if err != nil {
		return weakErrors{}, err
	}
	w, needed := weakErrors{trial: t, simulated: set}, 0.0
	for _, test := range t.tests[:decisive] {
		if rate := w.rate(s.diffusion, test); rate != nil && rate.BudgetNeeded != nil {
			needed = max(needed, *rate.BudgetNeeded*cost.Second)
		}
	}
	for _, alpha := range t.stepsizes {
		for _, process := range t.processes {
			s.spent += float64(pathsOf(set, process, alpha)) * t.pathCost(process, alpha)
		}
	}
	if needed > 0 {
		s.lacking, s.guessed = s.lacking+max(1, needed-s.spent), true
	}
	if pathsOf(set, s.diffusion, t.stepsizes[0]) == 0 {
		return w, tooManyOps
	}
	return w, nil
}

func where[T any](rows []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(rows), func(row T) bool { return !keep(row) })
}

// pathsOf returns how many paths of a process were run at a stepsize.
func pathsOf(set *tables.Set, process model.Process, alpha float64) (paths int) {
	for _, m := range set.Moments {
		if m.Process == process.String() && m.Alpha == alpha {
			return int(m.Paths)
		}
	}
	for _, d := range set.Distributions {
		if d.Process == process.String() && d.Alpha == alpha {
			return int(d.Paths)
		}
	}
	return 0
}

// stopped returns how many paths of a process have been stopped by the horizon.
func stopped(set *tables.Set, radius int, process model.Process, alpha float64) (count int) {
	for _, m := range set.Moments {
		if m.Variant == fmt.Sprint(radius) && m.Process == process.String() && m.Alpha == alpha && m.Stopped != nil {
			count = max(count, int(*m.Stopped))
		}
	}
	return count
}
