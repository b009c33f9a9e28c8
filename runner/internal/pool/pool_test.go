package pool

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

func TestCallersShareTheWorkers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var done atomic.Int64
		p, start := New(3, func(cost float64) func() { return func() { done.Add(int64(cost)) } }), time.Now()
		second := Task{Cost: 1, Run: func(context.Context) error { time.Sleep(time.Second); return nil }}
		failures := make(chan error)
		for range 2 {
			go func() { failures <- p.Run(t.Context(), slices.Values(slices.Repeat([]Task{second}, 6))) }()
		}
		err := errors.Join(<-failures, <-failures)
		if err != nil || time.Since(start) != 4*time.Second || done.Load() != 12 {
			t.Errorf("%d tasks took %v (%v)", done.Load(), time.Since(start), err)
		}
	})
}

func TestResultsComeInOrderAndFewAtATime(t *testing.T) {
	failure, interruption := errors.New("failure"), errors.New("interruption")
	for _, c := range []struct {
		atItem3 error
		used    []int
	}{{nil, []int{0, 1, 2, 3, 4, 5, 6}}, {failure, []int{0, 1, 2}}, {interruption, []int{0, 1, 2, 3, 4, 5}}} {
		synctest.Test(t, func(t *testing.T) {
			ctx, cancel := context.WithCancelCause(t.Context())
			defer cancel(nil)
			var used []int
			var alive atomic.Int64
			err := InOrder(ctx, []int{0, 1, 2, 3, 4, 5, 6}, 3, func(ctx context.Context, i int) (*int, error) {
				if alive.Add(1) > 3 {
					t.Error("too many at once")
				}
				time.Sleep(time.Duration(10-i) * time.Second) // later items finish first
				if i == 3 && errors.Is(c.atItem3, failure) {
					return nil, failure
				} else if i == 3 && c.atItem3 != nil {
					cancel(interruption)
				}
				return &i, context.Cause(ctx)
			}, func(i *int) error {
				alive.Add(-1)
				used = append(used, *i)
				return nil
			})
			if !errors.Is(err, c.atItem3) || !slices.Equal(used, c.used) {
				t.Errorf("after %v: used %v, with %v", c.atItem3, used, err)
			}
		})
	}
}
