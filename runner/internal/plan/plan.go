// Package plan lays out what an experiment asks for as work, with its cost. It alone fills in the defaults
// (defaults.go), chooses each job's method (package method) and spends the budget (budget.go, then remainder.go, or
// package claimbudget for reproduce); other packages only quote prices. A plan does not change once it is made, and the
// checkpoint stores what it took from the prices (record.go). Begin with [New].
//
// A variant is one experiment of a sweep. Its stepsizes are the grid, and a cell is one of them. A job is the paths of
// one process in a cell, over the horizon or for the floor. A verdict says whether a model's weak error has the order
// in α that is expected of it, and a rival is a model with the SDE's drift and some other noise. A precision is the
// relative error to which an experiment asks for its weak errors. Costs are those of package cost.
package plan

import (
	"context"
	"maps"
	"slices"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/cost"
	"github.com/tdsde/tdsde/model/observable"
	"github.com/tdsde/tdsde/model/vec"
	"github.com/tdsde/tdsde/runner/experiment"
	"github.com/tdsde/tdsde/runner/internal/checkpoint"
	"github.com/tdsde/tdsde/runner/internal/job"
	"github.com/tdsde/tdsde/runner/internal/pool"
	"github.com/tdsde/tdsde/runner/internal/sim"
)

// A Variant is the plan of one variant of an experiment.
type Variant struct {
	*experiment.Variant
	Processes  []model.Process    // the recursion, then the models
	FloorTests []*observable.Test // the tests, then sqerr = ‖θ − θ*‖²
	Cells      []*Cell            // by falling stepsize
	// BudgetForAllPaths is 0, unless the budget leaves out some of the first paths.
	BudgetForAllPaths float64

	record      *record
	stepRule    StepRule
	keepPaths   int
	stabilities map[model.Process]*stability
	left        float64 // of the budget
}

// A Cell is one stepsize of a variant.
type Cell struct {
	Variant *Variant
	Alpha   float64
	Steps   []int                     // the recorded ones
	Floors  map[model.Process][]Floor // of the processes that have paths, by floor test
	Jobs    []*Job
	Calculations

	detailed []int // some of Steps
	bins     sim.Bins
}

// A Job is the paths of one process in a cell.
type Job struct {
	Cell *Cell
	job.Job
	// Paths is the number asked for. With a precision it is the cap, and when the
	// experiment leaves the paths open it is the first stage.
	Paths int
	job.Quote
	Survey *Survey // nil if no rare paths can matter
}

// A StepRule gives the recorded steps of a run of last steps.
type StepRule func(s *model.System, last int) []int

// Format1Steps is the rule under which the sums in a checkpoint of format 1 were recorded.
func Format1Steps(_ *model.System, last int) []int { return model.RecordedSteps(last) }

// Options holds what a plan depends on, beside its variant.
type Options struct {
	Steps     StepRule // nil stands for this release's
	KeepPaths int
	// Saved is the record of an earlier plan of the same paths, or nil.
	Saved checkpoint.Plan
}

// New plans a variant.
func New(ctx context.Context, v *experiment.Variant, o Options, workers *pool.Pool) (*Variant, error) {
	planned, err := outline(v, o)
	if err != nil {
		return nil, err
	}
	if err := workers.RunDetached(ctx, []pool.Task{pool.Do(planned.spendBudget)}); err != nil {
		return nil, err
	}
	var tasks []pool.Task
	for _, process := range planned.Processes {
		tasks = append(tasks, pool.Task{Run: func(ctx context.Context) error {
			s := planned.stabilities[process]
			planned.findUnstableMoments(s)
			planned.findLimit(ctx, s)
			for _, c := range planned.Cells {
				c.checkFloors(s)
			}
			return ctx.Err()
		}})
	}
	if err := workers.RunDetached(ctx, tasks); err != nil {
		return nil, err
	}
	planned.addFloors()
	if err := workers.RunDetached(ctx, []pool.Task{pool.Do(planned.addSurveys)}); err != nil {
		return nil, err
	}
	for _, process := range planned.Processes {
		planned.left -= planned.stabilities[process].spent
	}
	return planned, nil
}

// outline returns a variant's cells without their work, which takes time to plan.
func outline(v *experiment.Variant, o Options) (*Variant, error) {
	sqerr, err := observable.New("sqerr", v.System)
	if err != nil {
		return nil, err
	}
	planned := &Variant{
		Variant:     v,
		Processes:   v.Processes(),
		FloorTests:  append(slices.Clone(v.Tests), sqerr),
		record:      &record{entries: checkpoint.Plan{}, wasStored: len(o.Saved) > 0},
		stepRule:    o.Steps,
		keepPaths:   o.KeepPaths,
		stabilities: map[model.Process]*stability{},
		left:        cost.Of(v.Budget),
	}
	maps.Copy(planned.record.entries, o.Saved)
	if o.Steps == nil {
		planned.stepRule = (*model.System).RecordedSteps
	}
	for _, process := range planned.Processes {
		planned.stabilities[process] = planned.newStability(process)
	}
	for _, alpha := range v.Stepsizes {
		planned.Cells = append(planned.Cells, planned.newCell(alpha, v.MoreSteps.Steps(v.StepsAt(alpha))))
	}
	return planned, nil
}

// spendBudget chooses the work, in the order in which the budget serves it.
func (v *Variant) spendBudget() {
	v.left -= v.LimitsCost()
	v.addPaths()
	for _, c := range v.Cells {
		c.priceCalculations()
	}
	v.buyCalculations()
	v.buyFloors()
}

// ExactCell returns a cell with nothing to simulate, at any stepsize.
func (v *Variant) ExactCell(alpha float64) *Cell { return v.newCell(alpha, nil) }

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

// simulates reports whether a process has paths at some stepsize.
func (v *Variant) simulates(process model.Process) bool {
	return slices.ContainsFunc(v.Cells, func(c *Cell) bool { return c.Job(process, false) != nil })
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
func (j *Job) Key() checkpoint.Key {
	return checkpoint.Key{Alpha: j.Cell.Alpha, Process: j.Spec.Process.String(), Floor: j.Spec.Floor}
}

// NewSimulator builds the tables that the job's blocks need.
func (j *Job) NewSimulator(ctx context.Context, kernel *vec.Kernel) (*sim.Simulator, error) {
	return sim.New(ctx, j.Job, &j.Cell.bins, kernel)
}

// CostOf returns that of some of the job's paths.
func (j *Job) CostOf(paths int) float64 { return j.Quote.CostOf(paths, j.Method.BlockPaths) }

// Cost is that of all the paths asked for.
func (j *Job) Cost() float64 { return j.CostOf(j.Paths) }

func (j *Job) costWithSetUp() float64 { return j.Cost() + j.SetUpCost }

// rowCost is that of making, compressing and writing one row of a long table.
const rowCost = 2000

// WritingCost is that of the variant's tables.
func (v *Variant) WritingCost() float64 {
	rows, d := 0, v.System.Base.D
	for _, c := range v.Cells {
		details := len(v.Processes) * job.CovarianceEntries(d)
		for _, j := range c.Jobs {
			details += d * min(j.Spec.KeepPaths, j.Paths)
		}
		rows += len(c.Steps)*len(v.Tests)*(len(v.Processes)+len(v.Models)) + c.DetailedCount()*details
	}
	return float64(rows) * rowCost
}
