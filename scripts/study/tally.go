package main

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"sync"
)

// A tally counts how often each statement held, and keeps the cases that should never occur.
// It is safe for concurrent use.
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

// count counts a statement. A miss is named if there is a where.
func (t *tally) count(statement string, held bool, where ...any) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	t.tried[statement]++
	if held {
		t.held[statement]++
	} else if where != nil {
		fmt.Fprintln(t.misses, "not:", statement, where)
	}
}

// countCover counts whether an interval holds an exact value, if the tables have all three.
func (t *tally) countCover(statement string, low, high, exact *float64, where ...any) {
	if low == nil || high == nil || exact == nil {
		return
	}
	if where != nil {
		where = append(where, *low, *exact, *high)
	}
	t.count(statement, *low <= *exact && *exact <= *high, where...)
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
	for _, s := range slices.Sorted(maps.Keys(t.tried)) {
		fmt.Fprintf(&text, "%6.1f%%  %6d of %-6d %s\n", 100*t.share(s), t.held[s], t.tried[s], s)
	}
	for _, quantity := range slices.Sorted(maps.Keys(t.largest)) {
		fmt.Fprintf(&text, "%25.3g %s\n", t.largest[quantity], quantity)
	}
	for _, fault := range slices.Sorted(slices.Values(t.faults)) {
		fmt.Fprintln(&text, "FAULT:", fault)
	}
	return text.String()
}
