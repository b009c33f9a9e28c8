// Command study measures how the verdicts and the intervals behave on random problems.
//
//	go run ./scripts/study refutation    # is the SDE ever refuted on a hard problem, and is the ODE on ordinary ones?
//	go run ./scripts/study coverage      # how often do the 95% intervals hold the exact value?
//	go run ./scripts/study defaults      # how many verdicts does a default run resolve, and do its intervals cover?
//	go run ./scripts/study real-sizes    # the same on twenty problems of the size that people publish, with rivals
//	go run ./scripts/study other-sizes   # and on random ones of that size
//	go run ./scripts/study integrator    # how large is the integrator's bias, beside the weak error?
//	go run ./scripts/study self-check    # does a mix of keys fail its self-check, show a NaN or outrun its forecast?
//
// On one core, self-check takes about 45 minutes, refutation and integrator about 12 each, and the others under 8.
// The results depend on the flags alone, but for the times. It exits with 1 if the SDE is refuted or a run fails.
//
// Begin with refutation.go. A study draws a trial, from families.go or experiments.go, and counts what its run gave.
package main

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"io"
	"maps"
	"os"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
)

// A study runs one problem, the i-th of a seed, and counts what it finds.
type study struct {
	problems int // by default
	run      func(ctx context.Context, seed uint64, i int, t *tally) error
}

var studies = map[string]study{
	"refutation":  {1280, refutation},
	"coverage":    {160, coverage},
	"defaults":    {100, defaults},
	"real-sizes":  {20, realSizes},
	"other-sizes": {30, otherSizes},
	"integrator":  {180, integrator},
	"self-check":  {3000, selfCheck},
}

func main() {
	problems := flag.Int("problems", 0, "how many to draw, if not the study's usual number")
	first := flag.Int("first", 0, "the first one's index")
	seed := flag.Uint64("seed", 1, "picks the problems")
	verbose := flag.Bool("v", false, "name each miss")
	flag.Parse()
	s, known := studies[flag.Arg(0)]
	if !known {
		fmt.Fprintln(os.Stderr, "usage: study [flags]", strings.Join(slices.Sorted(maps.Keys(studies)), "|"))
		os.Exit(2)
	}
	t := newTally(io.Discard)
	if *verbose {
		t.misses = os.Stderr
	}
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i := *first; i < *first+cmp.Or(*problems, s.problems); i++ {
		group.Go(func() error {
			if err := s.run(context.Background(), *seed, i, t); err != nil {
				t.fault("%v", err)
			}
			return nil
		})
	}
	_ = group.Wait() // a failure is a fault
	fmt.Print(t)
	if len(t.faults) > 0 {
		os.Exit(1)
	}
}
