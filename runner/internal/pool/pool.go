// Package pool shares a fixed number of workers among the tasks of a run.
//
// Begin with [Pool.Run]. [InOrder] makes results at the same time and uses them in order.
package pool

import (
	"context"
	"iter"
	"slices"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"
)

// A Task is a piece of work for one worker. It must not wait for other tasks.
type Task struct {
	Run  func(context.Context) error
	Cost float64 // what it counts for in a run's progress
}

// Do makes a task of a function that can neither fail nor be interrupted.
func Do(f func()) Task {
	return Task{Run: func(context.Context) error { f(); return nil }}
}

// A Pool runs tasks in the order in which they come, from any number of goroutines.
type Pool struct {
	workers *semaphore.Weighted
	begin   func(cost float64) (end func())
}

// New returns a pool that calls begin with the cost of each task that it starts, and end when the task has
// succeeded.
func New(workers int, begin func(cost float64) (end func())) *Pool {
	return &Pool{semaphore.NewWeighted(int64(workers)), begin}
}

type sharedKey struct{}

// Share returns a context under which every pool hands its tasks to this one, so that several runs have one set
// of workers.
func (p *Pool) Share(ctx context.Context) context.Context {
	return context.WithValue(ctx, sharedKey{}, p)
}

// Run starts the tasks until one fails or ctx ends, and waits for those it started.
func (p *Pool) Run(ctx context.Context, tasks iter.Seq[Task]) error {
	if shared, ok := ctx.Value(sharedKey{}).(*Pool); ok {
		p = shared
	}
	group, groupCtx := errgroup.WithContext(ctx)
	for task := range tasks {
		if p.workers.Acquire(groupCtx, 1) != nil {
			break
		}
		group.Go(func() error {
			defer p.workers.Release(1)
			end := p.begin(task.Cost)
			err := task.Run(groupCtx)
			if err == nil {
				end()
			}
			return err
		})
	}
	err := group.Wait()
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}

// Do runs a short function on a worker. It does so even for a run that is stopping.
func (p *Pool) Do(f func()) {
	_ = p.Run(context.Background(), slices.Values([]Task{Do(f)})) // neither can fail
}

// RunDetached is Run for set-up, whose linear algebra cannot be interrupted: once
// ctx ends it does not wait, and the caller must drop what the tasks write to.
func (p *Pool) RunDetached(ctx context.Context, tasks []Task) error {
	done := make(chan error, 1)
	go func() { done <- p.Run(ctx, slices.Values(tasks)) }()
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}
