package runner

import (
	"context"
	"math"
	"slices"
	"sync"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/exact"
)

// With a precision, a cell's paths double from firstStage until its weak errors
// are known well enough. Every block length divides it, and a cell is judged only
// when a stage is complete, so where it stops depends on the paths alone.
const firstStage = 1024

// stages holds how many paths each unfinished cell runs before it is judged.
type stages map[*cell]int

func (p *plan) firstStages() stages {
	first := stages{}
	for c := range p.cells() {
		first[c] = c.currentStage()
	}
	return first
}

// currentStage returns the stage that the cell's finished work belongs to. Work
// past a stage shows that the stage was judged and found wanting.
func (c *cell) currentStage() int {
	if c.Precision == 0 {
		return math.MaxInt
	}
	stage := firstStage
	for _, j := range c.jobs {
		for !j.key.Floor && stage < j.done().Extent() {
			stage *= 2
		}
	}
	return stage
}

// spans returns the paths that the plan's shard has to run for the stages.
func (p *plan) spans(stages stages) []span {
	if p.shard.Count > 0 {
		return p.divide(p.shard.Count)[p.shard.Index]
	}
	var spans []span
	for _, j := range p.jobs() {
		if stage, unfinished := stages[j.cell]; j.key.Floor {
			spans = append(spans, span{j, 0, j.paths})
		} else if unfinished {
			spans = append(spans, span{j, 0, min(j.paths, stage)})
		}
	}
	return spans
}

// nextStages returns the stages of the cells that need more paths.
func (s *session) nextStages(ctx context.Context, complete stages) (stages, error) {
	next := stages{}
	var mutex sync.Mutex
	var tasks []task
	for c, stage := range complete {
		if !slices.ContainsFunc(c.jobs, func(j *job) bool { return !j.key.Floor && j.paths > stage }) {
			continue
		}
		tasks = append(tasks, func(ctx context.Context) error {
			precise, err := c.precise(ctx)
			if !precise {
				mutex.Lock()
				defer mutex.Unlock()
				next[c] = 2 * stage
			}
			return err
		})
	}
	return next, runTasks(ctx, s.options.Workers, slices.Values(tasks))
}

// precise reports whether more paths would improve no weak error that misses the
// precision. Without any weak error to go by, all the paths are run.
func (c *cell) precise(ctx context.Context) (bool, error) {
	td, compared := c.observe(model.TD), false
	for _, name := range c.Models {
		other := c.observe(name)
		if td.sums == nil || other.sums == nil {
			continue
		}
		compared = true
		for test := range c.Tests {
			peak, ok := c.peak(td, other, test)
			if !ok || peak.HalfWidth() <= c.Precision*peak.Value || peak.High <= 4*c.rounding(test, td, other) {
				continue
			}
			if vanishing, err := c.vanishing(ctx, name, test); !vanishing {
				return false, err
			}
		}
	}
	return compared, nil
}

// vanishing reports whether a weak error is known to be 0, so that no number of
// paths can measure it. The budget is fixed, or the cap would move the stop.
func (c *cell) vanishing(ctx context.Context, name model.Process, test int) (bool, error) {
	if c.Radius > 0 {
		return false, nil
	}
	if c.theory.forStopping == nil {
		solution, err := exact.Solve(ctx, c.exactRequest(smallBudget))
		if err != nil {
			return false, err
		}
		c.theory.forStopping = solution
	}
	return c.theory.forStopping.Errors[name][test].Vanishing, nil
}
