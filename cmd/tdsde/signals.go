package main

import (
	"context"
	"io"
	"os"
	"os/signal"
	"sync/atomic"
	"syscall"
)

type interruption struct{ signal syscall.Signal }

func (interruption) Error() string { return "interrupted" }

func (i interruption) status() int { return 128 + int(i.signal) }

// A stopper passes a request to stop on to the work, if there is any to save.
type stopper struct {
	cancel atomic.Pointer[context.CancelCauseFunc]
}

// watch returns a context that SIGINT or SIGTERM ends, with an interruption as its
// cause. A second SIGINT kills the program; a second SIGTERM does not, since
// schedulers send it to a job more than once.
func (s *stopper) watch() (_ context.Context, done func()) {
	ctx, cancel := context.WithCancelCause(context.Background())
	s.cancel.Store(&cancel)
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGINT, syscall.SIGTERM)
	go func() {
		select {
		case received := <-signals:
			signal.Reset(syscall.SIGINT)
			cancel(interruption{received.(syscall.Signal)})
		case <-ctx.Done():
		}
	}()
	return ctx, func() {
		signal.Stop(signals)
		cancel(nil)
	}
}

// stopWith acts as SIGINT does once in ends or gives a byte.
func (s *stopper) stopWith(in io.ByteReader) {
	_, _ = in.ReadByte()
	stop, cancel := interruption{syscall.SIGINT}, s.cancel.Load()
	if cancel == nil {
		os.Exit(stop.status())
	}
	(*cancel)(stop)
}
