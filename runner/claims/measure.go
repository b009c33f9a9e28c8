package claims

import (
	"context"
	"fmt"
	"slices"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/exact"
	"github.com/tdsde/tdsde/model/observable"
	"github.com/tdsde/tdsde/runner"
	"github.com/tdsde/tdsde/runner/experiment"
	"github.com/tdsde/tdsde/runner/internal/sim"
	"github.com/tdsde/tdsde/runner/tables"
)

// What one claim may spend, in estimated nanoseconds on one core. No clock is read.
const (
	simulationBudget = 1e10
	exactBudget      = 1e10
)

// fewestPaths is the least number whose standard errors are worth having.
const fewestPaths = 256

// A trial is an experiment that a claim sets up.
type trial struct {
	system    *model.System
	stepsizes []float64
	horizon   float64
	tests     []*observable.Test
	processes []model.Process // those to simulate
	paths     float64         // as many as are wanted; fewer are run if the budget says so
	radii     []float64       // each is a variant, named by its index
	floor     bool            // the paths are the floor's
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

// pathCost returns the time of one path of each process at each stepsize and radius.
func (t trial) pathCost(ctx context.Context) (cost float64, err error) {
	for _, alpha := range t.stepsizes {
		for _, process := range t.processes {
			spec := sim.Spec{
				System: t.system, Process: process, Alpha: alpha, Tests: t.tests,
				Radius: t.radii[0], VarianceReduction: !t.floor, Covariance: !t.floor, Floor: t.floor,
			}
			spec.Mesh = sim.NewMesh(spec, t.steps(alpha))
			cost += sim.Cost(spec)
		}
	}
	return cost * float64(len(t.radii)), nil
}

// simulate runs a trial. If too few paths are affordable, its tables are empty and paths is 0.
func (s *study) simulate(ctx context.Context, t trial) (set *tables.Set, paths int, err error) {
	cost, err := t.pathCost(ctx)
	if err != nil {
		return nil, 0, err
	}
	if !(simulationBudget/cost >= fewestPaths) {
		return &tables.Set{}, 0, nil
	}
	paths = max(fewestPaths, s.samples(min(t.paths, simulationBudget/cost)))
	e := &experiment.Experiment{Swept: len(t.radii) > 1}
	for i, radius := range t.radii {
		v := *s.variant
		v.Name, v.Swept, v.Warnings = fmt.Sprint(i), nil, nil
		v.System, v.Stepsizes, v.Horizon, v.Steps, v.Radius = t.system, t.stepsizes, t.horizon, 0, radius
		v.Tests, v.Models, v.Paths = t.tests, t.models(), map[model.Process]int{}
		v.Floor, v.FloorPaths, v.Exact, v.VarianceReduction, v.KeepPaths, v.Precision = experiment.Off, paths, experiment.Off, true, 0, 0
		v.AutoPaths = false
		if t.floor {
			v.Floor = experiment.On
		}
		for _, process := range t.processes {
			v.Paths[process] = paths
		}
		e.Variants = append(e.Variants, &v)
	}
	set, err = runner.Run(ctx, e, s.options)
	return set, paths, err
}

// solve returns the exact moments of TD and some models, by stepsize. A test that is too costly is NaN.
func (t trial) solve(ctx context.Context, models ...model.Process) (solutions []*exact.Solution, err error) {
	const mostExactSteps = 1 << 60
	if !(t.horizon/last(t.stepsizes) < mostExactSteps) {
		return nil, tooManyOps
	}
	for _, alpha := range t.stepsizes {
		solution, err := exact.Solve(ctx, exact.Request{
			System: t.system, Alpha: alpha, Steps: t.steps(alpha), Tests: t.tests, Models: models, Budget: exactBudget / 3,
		})
		if err != nil {
			return nil, err
		}
		solutions = append(solutions, solution)
	}
	return solutions, nil
}

func where[T any](rows []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(rows), func(row T) bool { return !keep(row) })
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
