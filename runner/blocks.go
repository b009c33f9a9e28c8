package runner

import (
	"context"
	"iter"
	"math"
	"slices"
	"sync"

	"github.com/tdsde/tdsde/runner/internal/checkpoint"
	"github.com/tdsde/tdsde/runner/internal/plan"
	"github.com/tdsde/tdsde/runner/internal/pool"
	"github.com/tdsde/tdsde/runner/internal/sim"
	"github.com/tdsde/tdsde/runner/internal/store"
)

// rounds are the shares of its blocks that every range reaches before any goes
// further, so that a partial run covers the whole grid.
var rounds = []float64{1e-15, 1.0 / 256, 1.0 / 64, 1.0 / 16, 1.0 / 8, 1.0 / 4, 1.0 / 2, 3.0 / 4, 1}

const (
	// leastTurn is how many times its simulator's set-up a turn should cost.
	leastTurn = 32
	// mostAhead is how many simulators are set up before their turn, so that no worker waits for one.
	mostAhead = 3
)

// A turn is the blocks of a job that one simulator runs. The simulator then leaves memory.
type turn struct {
	plan.Range
	once      sync.Once
	simulator *sim.Simulator
	failure   error
}

// turns cuts the unfinished paths of the ranges into turns, round by round.
func turns(work *store.Work, ranges []plan.Range) []*turn {
	var all []*turn
	rest := slices.Clone(ranges) // what no turn has yet
	for _, share := range rounds {
		for i, whole := range ranges {
			blocks := int(math.Ceil(share * float64(whole.Blocks())))
			goal := whole.First + blocks*whole.Job.Method.BlockPaths
			if goal <= rest[i].First {
				continue
			}
			next, least := rest[i], leastPaths(whole)
			next.End = max(goal, next.First+least)
			if whole.End-next.End < least {
				next.End = whole.End
			}
			rest[i].First = next.End
			if next.Paths() > 0 && work.Remaining(next) > 0 {
				all = append(all, &turn{Range: next})
			}
		}
	}
	return all
}

// leastPaths returns the fewest paths of a range, in whole blocks, for which a simulator is worth setting up.
func leastPaths(whole plan.Range) int {
	j := whole.Job
	blocks := math.Ceil(leastTurn * j.SetUpCost / j.PathCost / float64(j.Method.BlockPaths))
	return int(min(blocks, float64(whole.Blocks()))) * j.Method.BlockPaths
}

// blockTasks yields a task for each unfinished block of the ranges, and for each set-up.
func (s *session) blockTasks(work *store.Work, ranges []plan.Range) iter.Seq[pool.Task] {
	return func(yield func(pool.Task) bool) {
		waiting, setUp := turns(work, ranges), 0
		for i := range waiting {
			for ; setUp < len(waiting) && setUp <= i+min(s.options.Workers-1, mostAhead); setUp++ {
				if !yield(s.setUpTask(waiting[setUp])) {
					return
				}
			}
			t := waiting[i]
			waiting[i] = nil
			for first := t.First; first < t.End; first += t.Job.Method.BlockPaths {
				block := plan.Range{Job: t.Job, First: first, End: min(t.End, first+t.Job.Method.BlockPaths)}
				if work.Remaining(block) > 0 && !yield(s.blockTask(work, t, block)) {
					return
				}
			}
		}
	}
}

// setUp makes a turn's simulator, or waits for the task that is making it.
func (s *session) setUp(ctx context.Context, t *turn) error {
	t.once.Do(func() { t.simulator, t.failure = t.Job.NewSimulator(ctx, s.kernel) })
	return t.failure
}

func (s *session) setUpTask(t *turn) pool.Task {
	return pool.Task{Run: func(ctx context.Context) error { return s.setUp(ctx, t) }, Cost: t.Job.SetUpCost}
}

func (s *session) blockTask(work *store.Work, t *turn, block plan.Range) pool.Task {
	run := func(ctx context.Context) error {
		if err := s.setUp(ctx, t); err != nil {
			return err
		}
		sums, err := t.simulator.Run(ctx, block.First, block.Paths())
		if err == nil {
			work.Add(t.Job, checkpoint.Node{First: block.First / t.Job.Method.BlockPaths, Sums: sums})
		}
		return err
	}
	return pool.Task{Run: run, Cost: t.Job.CostOf(work.Remaining(block))}
}
