package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"
)

type interruption struct{ signal syscall.Signal }

func (interruption) Error() string { return "interrupted" }

// watchSignals returns a context that SIGINT or SIGTERM ends, with an interruption
// as its cause. A second SIGINT kills the program; a second SIGTERM does not, since
// schedulers send it to a job more than once.
func watchSignals() (_ context.Context, stop func()) {
	ctx, cancel := context.WithCancelCause(context.Background())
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
