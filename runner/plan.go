package runner

import (
	"context"
	"iter"
	"slices"
	"sync"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/exact"
	"github.com/tdsde/tdsde/model/observable"
	"github.com/tdsde/tdsde/runner/experiment"
	"github.com/tdsde/tdsde/runner/internal/ledger"
	"github.com/tdsde/tdsde/runner/internal/sim"
)

// A plan is an experiment laid out as jobs, with what is done of them. Costs are
// in nanoseconds on one core, from deterministic estimates.
type plan struct {
	experiment *experiment.Experiment
	shard      Shard
	studies    []*study
}

// A study is one variant of the experiment.
type study struct {
	*experiment.Variant
	identity       map[string]string
	processes      []model.Process    // TD, then the models
	floorTests     []*observable.Test // the tests, then sqerr
	cells          []*cell
	inspection     *Inspection
	exceededLimits map[model.Process]float64 // by process
}

// A cell is one stepsize of a study.
type cell struct {
	*study
	alpha   float64
	steps   []int // the recorded ones
	schemes map[model.Process]exact.Scheme
	floors  map[model.Process]floorPlan
	jobs    []*job
	theory  theory
}

// A job is the paths of one process in a cell.
type job struct {
	cell     *cell
	key      ledger.Key
	spec     sim.Spec
	paths    int // with a precision, the cap
	pathCost float64

	mutex sync.Mutex
	tree  ledger.Tree
}

func newPlan(e *experiment.Experiment, shard Shard) *plan {
	p := &plan{experiment: e, shard: shard}
	for _, v := range e.Variants {
		st := &study{Variant: v, identity: v.Identity(), processes: append([]model.Process{model.TD}, v.Models...)}
		for _, alpha := range v.Stepsizes {
			st.cells = append(st.cells, &cell{study: st, alpha: alpha, steps: model.RecordedSteps(v.StepsAt(alpha))})
		}
		p.studies = append(p.studies, st)
	}
	return p
}

func (st *study) prefix() string { return variantPrefix(st.Name) }

func (p *plan) cells() iter.Seq[*cell] {
	return func(yield func(*cell) bool) {
		for _, st := range p.studies {
			for _, c := range st.cells {
				if !yield(c) {
					return
				}
			}
		}
	}
}

func (p *plan) jobs() []*job {
	var jobs []*job
	for c := range p.cells() {
		jobs = append(jobs, c.jobs...)
	}
	return jobs
}

// prepare makes the jobs.
func (p *plan) prepare(ctx context.Context, workers int) error {
	if err := p.checkRows(); err != nil {
		return err
	}
	for _, st := range p.studies {
		sqerr, err := observable.New("sqerr", st.System)
		if err != nil {
			return err
		}
		st.floorTests = append(slices.Clone(st.Tests), sqerr)
	}
	var tasks []task
	for c := range p.cells() {
		tasks = append(tasks, c.prepare)
	}
	return runDetached(ctx, workers, tasks)
}

func (c *cell) prepare(ctx context.Context) (err error) {
	unsimulated := func(process model.Process) bool { return c.Paths[process] == 0 }
	if models := slices.DeleteFunc(slices.Clone(c.Models), unsimulated); len(models) > 0 {
		if c.schemes, err = exact.ChooseMeshes(ctx, c.System, c.alpha, c.steps, c.Tests, models, c.Radius > 0); err != nil {
			return err
		}
	}
	c.floors = map[model.Process]floorPlan{}
	for _, process := range c.processes {
		if unsimulated(process) {
			continue
		}
		spec := sim.Spec{
			System: c.System, Process: process, Alpha: c.alpha, Seed: c.Seed, Tests: c.Tests,
			Mesh: c.schemes[process].Mesh, Radius: c.Radius, VarianceReduction: c.VarianceReduction,
			Covariance: true, KeepPaths: c.KeepPaths,
		}
		if process == model.TD {
			spec.Mesh = model.NewMesh(c.steps, 1)
		}
		c.addJob(spec, c.Paths[process])
		if err := c.planFloor(process); err != nil {
			return err
		}
	}
	return nil
}

func (c *cell) addJob(spec sim.Spec, paths int) {
	c.jobs = append(c.jobs, &job{
		cell: c, key: ledger.Key{Alpha: c.alpha, Process: spec.Process.String(), Floor: spec.Floor},
		spec: spec, paths: paths, pathCost: sim.Cost(spec), tree: ledger.Tree{BlockPaths: sim.BlockPaths(spec)},
	})
}

// sums returns the total of a process's finished paths, or nil if there are none.
func (c *cell) sums(process model.Process, floor bool) *sim.Sums {
	for _, j := range c.jobs {
		if j.key.Process == process.String() && j.key.Floor == floor {
			return j.done().Total()
		}
	}
	return nil
}

func (c *cell) time(step int) float64 { return float64(c.steps[step]) * c.alpha }

func (j *job) done() ledger.Tree {
	j.mutex.Lock()
	defer j.mutex.Unlock()
	return j.tree
}

func (j *job) add(nodes ...ledger.Node) {
	j.mutex.Lock()
	defer j.mutex.Unlock()
	for _, n := range nodes {
		j.tree = j.tree.Add(n)
	}
}
