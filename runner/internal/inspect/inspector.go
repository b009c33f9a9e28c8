package inspect

import (
	"context"
	"sync"
	"time"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/runner/experiment"
	"github.com/tdsde/tdsde/runner/internal/plan"
	"github.com/tdsde/tdsde/runner/internal/pool"
)

// An Inspector inspects the variants of one experiment, each once. Those that share a
// system share its theory. It is safe for concurrent use.
type Inspector struct {
	mutex     sync.Mutex
	systems   map[*model.System]*sharedTheory
	untouched int // systems
	lastTook  time.Duration
}

type sharedTheory struct {
	waiting int // variants
	taken   bool
	once    sync.Once
	theory  Inspection
	err     error
}

// NewInspector returns an inspector for the variants.
func NewInspector(variants []*experiment.Variant) *Inspector {
	i := &Inspector{systems: map[*model.System]*sharedTheory{}}
	for _, v := range variants {
		if i.systems[v.System] == nil {
			i.systems[v.System] = new(sharedTheory)
			i.untouched++
		}
		i.systems[v.System].waiting++
	}
	return i
}

// TimeLeft estimates how long the theory of the systems still to come will take, by the last one.
func (i *Inspector) TimeLeft() time.Duration {
	i.mutex.Lock()
	defer i.mutex.Unlock()
	return time.Duration(i.untouched) * i.lastTook
}

// Begin starts on the theory of a system that is soon to be inspected, and does not wait for it.
func (i *Inspector) Begin(ctx context.Context, s *model.System, workers *pool.Pool) {
	i.mutex.Lock()
	defer i.mutex.Unlock()
	if shared := i.systems[s]; shared != nil {
		go i.workOut(ctx, shared, s, workers)
	}
}

// workOut finds a system's theory, or waits for the call that is finding it.
func (i *Inspector) workOut(ctx context.Context, shared *sharedTheory, s *model.System, workers *pool.Pool) {
	shared.once.Do(func() {
		began := time.Now()
		var tasks []pool.Task
		for _, part := range shared.theory.parts(s.Base) {
			tasks = append(tasks, pool.Do(part))
		}
		shared.err = workers.RunDetached(ctx, tasks)
		i.mutex.Lock()
		defer i.mutex.Unlock()
		i.lastTook = time.Since(began)
	})
}

// take returns a system's theory, and forgets it when its last variant has come.
func (i *Inspector) take(s *model.System) *sharedTheory {
	i.mutex.Lock()
	defer i.mutex.Unlock()
	shared := i.systems[s]
	if !shared.taken {
		shared.taken = true
		i.untouched--
	}
	shared.waiting--
	if shared.waiting == 0 {
		delete(i.systems, s)
	}
	return shared
}

// Inspect returns a variant's inspection. It fails only if ctx ends.
func (i *Inspector) Inspect(ctx context.Context, v *plan.Variant, workers *pool.Pool) (*Inspection, error) {
	shared := i.take(v.System)
	i.workOut(ctx, shared, v.System, workers)
	if shared.err != nil {
		return nil, shared.err
	}
	in := shared.theory
	if err := workers.RunDetached(ctx, []pool.Task{pool.Do(func() { in.describeVariant(v) })}); err != nil {
		return nil, err
	}
	return &in, nil
}
