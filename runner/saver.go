package runner

import (
	"context"
	"time"
)

// keepSaving saves the plan's work in the background until stop is called, and
// once more then. The context that it returns ends if a save fails.
func (f *folder) keepSaving(ctx context.Context, p *plan) (_ context.Context, stop func() error) {
	if f == nil {
		return ctx, func() error { return nil }
	}
	ctx, cancel := context.WithCancelCause(ctx)
	stopping, result := make(chan struct{}), make(chan error, 1)
	saved := p.pathsDone()
	go func() {
		start, took := time.Now(), time.Duration(0)
		for last := false; !last; {
			select {
			case <-time.After(saveInterval(time.Since(start), took)):
			case <-stopping:
				last = true
			}
			if done := p.pathsDone(); done != saved {
				began := time.Now()
				if err := f.save(p); err != nil {
					cancel(err)
					result <- err
					return
				}
				saved, took = done, time.Since(began)
			}
		}
		result <- nil
	}()
	return ctx, func() error {
		close(stopping)
		defer cancel(nil)
		return <-result
	}
}

// saveInterval keeps saving to 1% of the time, except that a young run saves at
// least once a second, and an older one never risks more than 5% of its work.
func saveInterval(elapsed, lastSave time.Duration) time.Duration {
	return min(max(100*lastSave, 250*time.Millisecond), max(900*time.Millisecond-lastSave, elapsed/20, lastSave))
}

func (p *plan) pathsDone() int {
	paths := 0
	for _, j := range p.jobs() {
		paths += j.done().PathsIn(0, j.paths)
	}
	return paths
}
