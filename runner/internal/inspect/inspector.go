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
// system and a budget share its theory. It is safe for concurrent use.
type Inspector struct {
	mutex    sync.Mutex
	theories map[subject]*sharedTheory
}

type subject struct {
	system *model.System
	budget time.Duration
}

func subjectOf(v *experiment.Variant) subject { return subject{v.System, v.Budget} }

type sharedTheory struct {
	waiting int // variants
	once    sync.Once
	theory  Inspection
	err     error
}

// NewInspector returns an inspector for the variants.
func NewInspector(variants []*experiment.Variant) *Inspector {
	i := &Inspector{theories: map[subject]*sharedTheory{}}
	for _, v := range variants {
		if i.theories[subjectOf(v)] == nil {
			i.theories[subjectOf(v)] = new(sharedTheory)
		}
		i.theories[subjectOf(v)].waiting++
	}
	return i
}

// Begin starts on the theory of a variant that is soon to be inspected, and does not wait for it.
func (i *Inspector) Begin(ctx context.Context, v *experiment.Variant, workers *pool.Pool) {
	i.mutex.Lock()
	defer i.mutex.Unlock()
	if shared := i.theories[subjectOf(v)]; shared != nil {
		go shared.workOut(ctx, v, workers)
	}
}

// workOut finds the theory, or waits for the call that is finding it.
func (shared *sharedTheory) workOut(ctx context.Context, v *experiment.Variant, workers *pool.Pool) {
	shared.once.Do(func() {
		var tasks []pool.Task
		for _, part := range shared.theory.parts(ctx, v.System.Base, plan.LimitBudget(v)) {
			tasks = append(tasks, pool.Do(part))
		}
		shared.err = workers.RunDetached(ctx, tasks)
	})
}

// take returns a variant's theory, and forgets it when its last variant has come.
func (i *Inspector) take(v *experiment.Variant) *sharedTheory {
	i.mutex.Lock()
	defer i.mutex.Unlock()
	shared := i.theories[subjectOf(v)]
	shared.waiting--
	if shared.waiting == 0 {
		delete(i.theories, subjectOf(v))
	}
	return shared
}

// Inspect returns a variant's inspection. It fails only if ctx ends.
func (i *Inspector) Inspect(ctx context.Context, v *plan.Variant, workers *pool.Pool) (*Inspection, error) {
	shared := i.take(v.Variant)
	shared.workOut(ctx, v.Variant, workers)
	if shared.err != nil {
		return nil, shared.err
	}
	in := shared.theory
	if err := workers.RunDetached(ctx, []pool.Task{pool.Do(func() { in.describeVariant(v) })}); err != nil {
		return nil, err
	}
	return &in, nil
}
