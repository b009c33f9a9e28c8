// Package plan lays out what an experiment asks for as work, with its cost. A plan is
// a function of the experiment alone, and does not change once it is made.
//
// A variant is one experiment of a sweep, and a cell one of its stepsizes. A job is
// the paths of one process in a cell, over the horizon or for the floor. A span is a
// range of a job's paths. Costs are those of package cost.
package plan

import (
	"context"
	"slices"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/observable"
	"github.com/tdsde/tdsde/runner/experiment"
	"github.com/tdsde/tdsde/runner/internal/ledger"
	"github.com/tdsde/tdsde/runner/internal/pool"
	"github.com/tdsde/tdsde/runner/internal/sim"
)

// A Variant is the plan of one variant of an experiment.
type Variant struct {
	*experiment.Variant
	Processes  []model.Process    // the recursion, then the models
	FloorTests []*observable.Test // the tests, then sqerr
	Cells      []*Cell            // by falling stepsize

	stepRule   StepRule
	pathBudget float64
}

// A Cell is one stepsize of a variant.
type Cell struct {
	Variant *Variant
	Alpha   float64
	Steps   []int                     // the recorded ones
	Floors  map[model.Process][]Floor // of the processes that are simulated, by floor test
	Jobs    []*Job
}

// A Job is the paths of one process in a cell.
type Job struct {
	Cell *Cell
	Spec sim.Spec
	// Paths is the number asked for. With a precision it is the cap, and when the
	// experiment leaves the paths open it is the first stage.
	Paths      int
	BlockPaths int
	PathCost   float64
	SetUpCost  float64 // of its simulator
}

// A StepRule gives the recorded steps of a run of last steps.
type StepRule func(s *model.System, last int) []int

// The rule of this release, and that under which the sums in a checkpoint of format 1 were recorded.
var (
	CurrentSteps StepRule = (*model.System).RecordedSteps
	Format1Steps StepRule = func(_ *model.System, last int) []int { return model.RecordedSteps(last) }
)

// New plans a variant.
func New(ctx context.Context, v *experiment.Variant, rule StepRule, workers *pool.Pool) (*Variant, error) {
	planned, err := outline(v, rule)
	if err != nil {
		return nil, err
	}
	var tasks []pool.Task
	for _, c := range planned.Cells {
		tasks = append(tasks, pool.Task{Run: c.addJobs})
	}
	if err := workers.RunDetached(ctx, tasks); err != nil {
		return nil, err
	}
	planned.pathBudget = planned.findPathBudget()
	return planned, nil
}

// outline returns a variant's cells without their jobs, which take time to plan.
func outline(v *experiment.Variant, rule StepRule) (*Variant, error) {
	sqerr, err := observable.New("sqerr", v.System)
	if err != nil {
		return nil, err
	}
	planned := &Variant{Variant: v, stepRule: rule}
	planned.Processes, planned.FloorTests = append([]model.Process{model.TD}, v.Models...), append(slices.Clone(v.Tests), sqerr)
	for _, alpha := range v.Stepsizes {
		planned.Cells = append(planned.Cells, planned.ExactCell(alpha))
	}
	return planned, nil
}

// ExactCell returns a cell with nothing to simulate, at any stepsize.
func (v *Variant) ExactCell(alpha float64) *Cell {
	return &Cell{Variant: v, Alpha: alpha, Steps: v.stepRule(v.System, v.StepsAt(alpha))}
}

// Jobs returns the jobs of all the cells.
func (v *Variant) Jobs() []*Job {
	var jobs []*Job
	for _, c := range v.Cells {
		jobs = append(jobs, c.Jobs...)
	}
	return jobs
}

// Prefix names a variant at the head of a message.
func Prefix(name string) string {
	if name == "" {
		return ""
	}
	return name + ": "
}

// simulated returns those of the processes that have paths.
func (v *Variant) simulated(processes []model.Process) []model.Process {
	return slices.DeleteFunc(slices.Clone(processes), func(p model.Process) bool { return v.Paths[p] == 0 })
}

func (c *Cell) addJobs(ctx context.Context) (err error) {
	v := c.Variant
	bins := new(sim.Bins)
	c.Floors = map[model.Process][]Floor{}
	for _, process := range v.simulated(v.Processes) {
		spec := sim.Spec{
			System: v.System, Process: process, Alpha: c.Alpha, Seed: v.Seed, Tests: v.Tests,
			Radius: v.Radius, VarianceReduction: v.VarianceReduction,
			Covariance: true, KeepPaths: v.KeepPaths, Bins: bins,
		}
		spec.Mesh = sim.NewMesh(spec, c.Steps)
		c.addJob(spec, v.Paths[process])

		c.Floors[process] = c.planFloors(process)
		if slices.ContainsFunc(c.Floors[process], Floor.Estimated) {
			c.addJob(c.floorSpec(process), v.FloorPaths)
		}
	}
	return nil
}

func (c *Cell) addJob(spec sim.Spec, paths int) {
	j := &Job{Cell: c, Spec: spec, Paths: paths, BlockPaths: sim.BlockPaths(spec), PathCost: sim.Cost(spec), SetUpCost: sim.SetUpCost(spec)}
	if j.Grows() && c.Variant.AutoPaths {
		j.Paths = j.FirstStage()
	}
	c.Jobs = append(c.Jobs, j)
}

// Job returns the job of a process, or nil if there is none.
func (c *Cell) Job(process model.Process, floor bool) *Job {
	for _, j := range c.Jobs {
		if j.Spec.Process == process && j.Spec.Floor == floor {
			return j
		}
	}
	return nil
}

// Key names the job in a checkpoint.
func (j *Job) Key() ledger.Key {
	return ledger.Key{Alpha: j.Cell.Alpha, Process: j.Spec.Process.String(), Floor: j.Spec.Floor}
}

// Cost is that of all the paths asked for.
func (j *Job) Cost() float64 { return float64(j.Paths) * j.PathCost }
