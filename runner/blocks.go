package runner

import (
	"context"
	"iter"
	"math"
	"sync"
	"time"

	"github.com/tdsde/tdsde/runner/internal/ledger"
	"github.com/tdsde/tdsde/runner/internal/plan"
	"github.com/tdsde/tdsde/runner/internal/pool"
	"github.com/tdsde/tdsde/runner/internal/sim"
	"github.com/tdsde/tdsde/runner/internal/store"
	"github.com/tdsde/tdsde/runner/internal/vec"
)

// rounds are the shares of its blocks that every span reaches before any goes
// further, so that a partial run covers the whole grid.
var rounds = []float64{1e-15, 1.0 / 256, 1.0 / 64, 1.0 / 16, 1.0 / 8, 1.0 / 4, 1.0 / 2, 3.0 / 4, 1}

// Simulators are kept from one round to the next while they take little memory, or
// are slow to make. The others are made again.
const (
	cacheBytes     = 8 << 20
	slowCacheBytes = 768 << 20
	slowSetUp      = 100 * time.Millisecond
)

// blocks turns the unfinished paths of one variant into tasks.
type blocks struct {
	work   *store.Work
	kernel *vec.Kernel

	simulators map[*plan.Job]*keptSimulator
	mutex      sync.Mutex
	bytes      int // of those that are kept
}

type keptSimulator struct {
	mutex     sync.Mutex
	simulator *sim.Simulator // nil if it was not kept
}

func newBlocks(work *store.Work, kernel *vec.Kernel) *blocks {
	b := &blocks{work: work, kernel: kernel, simulators: map[*plan.Job]*keptSimulator{}}
	for _, j := range work.Plan.Jobs() {
		b.simulators[j] = new(keptSimulator)
	}
	return b
}

// tasks yields a task for each unfinished block of the spans, round by round.
func (b *blocks) tasks(spans []plan.Span) iter.Seq[pool.Task] {
	return func(yield func(pool.Task) bool) {
		previous := 0.0
		for _, share := range rounds {
			for _, span := range spans {
				if !b.yieldBlocks(between(span, previous, share), yield) {
					return
				}
			}
			previous = share
		}
	}
}

// between returns the whole blocks from one share of a span to another.
func between(span plan.Span, from, to float64) plan.Span {
	at := func(share float64) int {
		return min(span.End, span.First+span.Job.BlockPaths*int(math.Ceil(share*float64(span.Blocks()))))
	}
	return plan.Span{Job: span.Job, First: at(from), End: at(to)}
}

func (b *blocks) yieldBlocks(span plan.Span, yield func(pool.Task) bool) bool {
	if b.work.Remaining(span) == 0 {
		return true
	}
	j := span.Job
	var once sync.Once // the first block to start makes the simulator for all
	var simulator *sim.Simulator
	var failure error
	for first := span.First; first < span.End; first += j.BlockPaths {
		block := plan.Span{Job: j, First: first, End: min(span.End, first+j.BlockPaths)}
		run := func(ctx context.Context) error {
			once.Do(func() { simulator, failure = b.simulator(ctx, j) })
			if failure != nil {
				return failure
			}
			sums, err := simulator.Run(ctx, block.First, block.Paths())
			if err == nil {
				b.work.Add(j, ledger.Node{First: block.First / j.BlockPaths, Sums: sums})
			}
			return err
		}
		remaining := b.work.Remaining(block)
		if remaining > 0 && !yield(pool.Task{Run: run, Cost: float64(remaining) * j.PathCost}) {
			return false
		}
	}
	return true
}

func (b *blocks) simulator(ctx context.Context, j *plan.Job) (*sim.Simulator, error) {
	kept := b.simulators[j]
	kept.mutex.Lock() // an earlier round may still be making it
	defer kept.mutex.Unlock()
	if kept.simulator != nil {
		return kept.simulator, nil
	}
	start := time.Now()
	simulator, err := sim.New(ctx, j.Spec, b.kernel)
	if err != nil {
		return nil, err
	}
	limit := cacheBytes
	if time.Since(start) > slowSetUp {
		limit = slowCacheBytes
	}
	b.mutex.Lock()
	defer b.mutex.Unlock()
	if b.bytes+simulator.Bytes() <= limit {
		kept.simulator = simulator
		b.bytes += simulator.Bytes()
	}
	return simulator, nil
}

func concat[T any](sequences ...iter.Seq[T]) iter.Seq[T] {
	return func(yield func(T) bool) {
		for _, sequence := range sequences {
			for item := range sequence {
				if !yield(item) {
					return
				}
			}
		}
	}
}
