// Command study measures how the verdicts and the intervals behave on random problems.
//
//	go run ./scripts/study refutation    # is the SDE ever refuted on a hard problem, and is the ODE on ordinary ones?
//	go run ./scripts/study coverage      # how often do the 95% intervals hold the exact value?
//	go run ./scripts/study defaults      # how many simulated verdicts does a default run resolve, and do its intervals still cover?
//	go run ./scripts/study real-sizes    # the same on twenty problems of the size that people publish, with their rivals
//	go run ./scripts/study other-sizes   # and on random ones of that size
//	go run ./scripts/study integrator    # how large is the integrator's bias, beside the weak error?
//	go run ./scripts/study self-check    # does any mix of the keys fail its self-check, show a NaN or outrun its forecast?
//
// The results depend on the flags alone, but for the times. It exits with 1 if the SDE is refuted or a run fails.
package main

import (
	"context"
	"flag"
	"fmt"
	"io"
	"maps"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync"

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

// A tally counts how often each statement held, and keeps the cases that should never occur. It is safe for concurrent use.
type tally struct {
	mutex       sync.Mutex
	held, tried map[string]int
	largest     map[string]float64
	faults      []string
	misses      io.Writer // hears of each statement that did not hold
}

func newTally(misses io.Writer) *tally {
	return &tally{held: map[string]int{}, tried: map[string]int{}, largest: map[string]float64{}, misses: misses}
}

// count counts a statement, and says where if it did not hold.
func (t *tally) count(statement string, held bool, where ...any) {
	if t.tick(statement, held); !held {
		fmt.Fprintln(t.misses, "not:", statement, where)
	}
}

// tick counts a statement whose misses are too many to name.
func (t *tally) tick(statement string, held bool) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	t.tried[statement]++
	if held {
		t.held[statement]++
	}
}

// measure keeps the largest value of a quantity.
func (t *tally) measure(quantity string, value float64) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	t.largest[quantity] = max(t.largest[quantity], value)
}

// fault keeps a case that should never occur.
func (t *tally) fault(format string, args ...any) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	t.faults = append(t.faults, fmt.Sprintf(format, args...))
}

func (t *tally) share(statement string) float64 {
	return float64(t.held[statement]) / float64(t.tried[statement])
}

func (t *tally) String() string {
	var text strings.Builder
	for _, statement := range slices.Sorted(maps.Keys(t.tried)) {
		fmt.Fprintf(&text, "%6.1f%%  %6d of %-6d %s\n", 100*t.share(statement), t.held[statement], t.tried[statement], statement)
	}
	for _, quantity := range slices.Sorted(maps.Keys(t.largest)) {
		fmt.Fprintf(&text, "%25.3g %s\n", t.largest[quantity], quantity)
	}
	for _, fault := range slices.Sorted(slices.Values(t.faults)) {
		fmt.Fprintln(&text, "FAULT:", fault)
	}
	return text.String()
}

func main() {
	problems := flag.Int("problems", 0, "how many to draw, if not the study's usual number")
	first := flag.Int("first", 0, "the first one's index")
	seed, verbose := flag.Uint64("seed", 1, "picks the problems"), flag.Bool("v", false, "name each miss")
	flag.Parse()
	s, known := studies[flag.Arg(0)]
	if !known {
		fmt.Fprintln(os.Stderr, "usage: study [flags]", strings.Join(slices.Sorted(maps.Keys(studies)), "|"))
		os.Exit(2)
	}
	if *problems > 0 {
		s.problems = *problems
	}
	t := newTally(io.Discard)
	if *verbose {
		t.misses = os.Stderr
	}
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i := *first; i < *first+s.problems; i++ {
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
