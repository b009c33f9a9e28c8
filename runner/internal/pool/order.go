package pool

import (
	"cmp"
	"context"
)

// InOrder makes a result of each item, and hands the results to use in the items'
// order. At most ahead of them exist at once, made or in the making.
//
// After an error it starts no more, and returns the first. If ctx ends, produce may
// return what it has so far beside the error, and use still gets that. It gets no nil.
func InOrder[Item, Result any](ctx context.Context, items []Item, ahead int,
	produce func(context.Context, Item) (*Result, error), use func(*Result) error,
) error {
	type outcome struct {
		result *Result
		err    error
	}
	running, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	var queue []chan outcome
	var stopped, failed error // why it was interrupted, and the first failure
	for len(queue) > 0 || len(items) > 0 {
		if len(items) > 0 && running.Err() != nil {
			items = nil
			stopped = cmp.Or(stopped, context.Cause(running))
			continue
		}
		if len(items) > 0 && len(queue) < ahead {
			item, done := items[0], make(chan outcome, 1)
			items = items[1:]
			queue = append(queue, done)
			go func() {
				result, err := produce(running, item)
				done <- outcome{result, err}
			}()
			continue
		}
		next := <-queue[0]
		queue = queue[1:]
		isInterruption := next.err == context.Cause(ctx) //nolint:errorlint // a failure may wrap the cause
		if next.err != nil && isInterruption {
			stopped = next.err
		} else {
			failed = cmp.Or(failed, next.err)
		}
		if failed == nil && next.result != nil {
			failed = use(next.result)
		}
		if failed != nil {
			stop(failed)
		}
	}
	return cmp.Or(failed, stopped)
}
