package runner

import (
	"context"
	"iter"
	"slices"

	"golang.org/x/sync/errgroup"
)

type task func(context.Context) error

// runTasks starts the tasks in order on a pool of workers, and waits for those it started.
func runTasks(ctx context.Context, workers int, tasks iter.Seq[task]) error {
	group, groupCtx := errgroup.WithContext(ctx)
	group.SetLimit(workers)
	for t := range tasks {
		if groupCtx.Err() != nil {
			break
		}
		group.Go(func() error { return t(groupCtx) })
	}
	err := group.Wait()
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}

// runDetached is runTasks for set-up, whose linear algebra cannot be interrupted:
// once ctx ends it does not wait, and the caller must drop what the tasks write to.
func runDetached(ctx context.Context, workers int, tasks []task) error {
	done := make(chan error, 1)
	go func() { done <- runTasks(ctx, workers, slices.Values(tasks)) }()
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}
