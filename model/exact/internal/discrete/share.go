package discrete

import (
	"math"
	"runtime"
	"slices"
	"sync"

	"github.com/tdsde/tdsde/model/exact/internal/rankone"
)

// A share is the part of a step that one goroutine does: it adds to the moments of the states fromState ≤ s < toState.
// Each state gets its terms in the same order however the step is divided, so the number of cores changes no bit.
type share struct{ fromState, toState int }

const (
	// A share costs at least leastShareCost, or waiting for it would take as long.
	leastShareCost = 1e5
	// Each share repeats the work on every state that leads into it, so more would gain little.
	mostShares = 8
)

// shares divides a step of some cost among half the cores, which leaves the others to the rest of a run.
func (q *Equations) shares(price float64) []share {
	states := len(q.States)
	worthwhile := int(min(price/leastShareCost, mostShares))
	count := max(1, min(worthwhile, runtime.GOMAXPROCS(0)/2, states))
	shares := make([]share, count)
	for i := range shares {
		shares[i] = share{i * states / count, (i + 1) * states / count}
	}
	shares[count-1].toState = math.MaxInt // a range that ends with the last state subtracts just past it
	return shares
}

func (s share) has(state int) bool { return s.fromState <= state && state < s.toState }

// reaches reports whether the share has anything to add for some targets.
func (s share) reaches(targets []rankone.Target) bool {
	return slices.ContainsFunc(targets, func(t rankone.Target) bool {
		return s.has(t.First) || (t.Count > 1 && s.has(t.First+t.Count))
	})
}

// together calls do on each worker concurrently, and waits for them all.
func together[Worker any](workers []Worker, do func(Worker)) {
	if len(workers) == 1 {
		do(workers[0])
		return
	}
	var others sync.WaitGroup
	for _, w := range workers[1:] {
		others.Go(func() { do(w) })
	}
	do(workers[0])
	others.Wait()
}
