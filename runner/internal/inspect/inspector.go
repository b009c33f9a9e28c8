package inspect

import (
	"context"
	"sync"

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

// SystemsLeft returns how many systems' theory is still to be worked out.
func (i *Inspector) SystemsLeft() int {
	i.mutex.Lock()
	defer i.mutex.Unlock()
	return i.untouched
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
	shared.once.Do(func() {
		var tasks []pool.Task
		for _, part := range shared.theory.parts(v.System.Base) {
			tasks = append(tasks, pool.Do(part))
		}
		shared.err = workers.RunDetached(ctx, tasks)
	})
	if shared.err != nil {
		return nil, shared.err
	}
	in := shared.theory
	if err := workers.RunDetached(ctx, []pool.Task{pool.Do(func() { in.describeVariant(v) })}); err != nil {
		return nil, err
	}
	return &in, nil
}
