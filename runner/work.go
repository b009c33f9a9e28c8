package runner

import (
	"context"
	"math"
	"slices"

	"github.com/tdsde/tdsde/runner/internal/ledger"
	"github.com/tdsde/tdsde/runner/internal/sim"
)

// A span is a job's paths from first, where a block begins, up to end.
type span struct {
	job        *job
	first, end int
}

func (s span) remaining() int { return s.end - s.first - s.job.done().PathsIn(s.first, s.end) }

// A costedTask is a task whose cost counts towards progress.
type costedTask struct {
	run  task
	cost float64
}

// work simulates the session's share of the plan, between two lists of other
// tasks, and saves as it goes.
func (s *session) work(ctx context.Context, before, after []costedTask) (err error) {
	s.meter = s.announce(slices.Concat(before, after))
	defer func() { s.meter.stop(err == nil) }()
	ctx, stopSaving := s.folder.keepSaving(ctx, s.plan)
	defer func() {
		if saveErr := stopSaving(); saveErr != nil {
			err = saveErr
		}
	}()

	stages := s.firstStages()
	for len(stages) > 0 {
		tasks := func(yield func(task) bool) {
			_ = s.yieldTasks(before, yield) && s.yieldBlocks(s.spans(stages), yield) && s.yieldTasks(after, yield)
		}
		if err := runTasks(ctx, s.options.Workers, tasks); err != nil {
			return err
		}
		before, after = nil, nil
		if stages, err = s.nextStages(ctx, stages); err != nil {
			return err
		}
	}
	return nil
}

func (s *session) yieldTasks(tasks []costedTask, yield func(task) bool) bool {
	for _, t := range tasks {
		if !yield(func(ctx context.Context) error {
			err := t.run(ctx)
			if err == nil {
				s.meter.add(t.cost)
			}
			return err
		}) {
			return false
		}
	}
	return true
}

// rounds are the shares of its blocks that every span reaches before any goes
// further, so that a partial run covers the whole grid.
var rounds = []float64{1e-15, 1.0 / 256, 1.0 / 64, 1.0 / 16, 1.0 / 8, 1.0 / 4, 1.0 / 2, 3.0 / 4, 1}

// yieldBlocks yields a task for each unfinished block of the spans.
func (s *session) yieldBlocks(spans []span, yield func(task) bool) bool {
	previous := 0.0
	for _, share := range rounds {
		for _, sp := range spans {
			j, done := sp.job, sp.job.done()
			size := done.BlockPaths
			blocks := float64(ceilDiv(sp.end-sp.first, size))
			from, to := sp.first+size*int(math.Ceil(previous*blocks)), min(sp.end, sp.first+size*int(math.Ceil(share*blocks)))
			if from >= to || done.PathsIn(from, to) == to-from {
				continue
			}
			simulator := s.cache.get(j, s.kernel)
			for first := from; first < to; first += size {
				count := min(size, to-first)
				if had := done.PathsIn(first, first+count); had < count && !yield(func(ctx context.Context) error {
					sums, err := runBlock(ctx, simulator, first, count)
					if err == nil {
						j.add(ledger.Node{First: first / size, Sums: sums})
						s.meter.add(float64(count-had) * j.pathCost)
					}
					return err
				}) {
					return false
				}
			}
		}
		previous = share
	}
	return true
}

func runBlock(ctx context.Context, simulator lazySimulator, first, count int) (*sim.Sums, error) {
	s, err := simulator(ctx)
	if err != nil {
		return nil, err
	}
	return s.Run(ctx, first, count)
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }
