package ranking

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/tdsde/tdsde/runner/internal/lists"
)

// The first row and those tied with it hold the truly best one with probability 95%. That row is left out only if some
// other is found better, which may be any of them. So the risk is shared among the rows, as in Gupta's selection of a
// subset. Rows that are found worse no longer count, and the rest are tried again (Holm).
const (
	// risk is that of each of the two ways in which a row can be found worse across problems.
	risk = 0.025
	// equalExact is the relative difference under which two exact values count as equal.
	equalExact = 1e-9
	// markovRatio is 1/5%. By Markov's inequality, the sample mean of an error passes this many times
	// its true mean in at most 5% of runs, however wide its spread.
	markovRatio = 20
	// mostRivals is how many of the best rows each is compared with.
	mostRivals = 256
)

// markTies is given the rows in the order of their ranks. The first counts as tied with itself.
func markTies(rows []*row) {
	tied := lists.Filter(rows, func(r *row) bool { return r.pooled.hasValue() })
	var across *pairing
	if len(tied) > 1 && len(tied[0].byProblem) > 1 {
		across = newPairing(len(tied[0].byProblem))
	}
	for before := 0; len(tied) > 1 && len(tied) != before; {
		before = len(tied)
		field, critical := tied, criticalValues(risk/float64(before-1))
		tied = lists.Filter(field, func(r *row) bool {
			if r == field[0] {
				return true
			}
			better := lists.Filter(field[:min(before, mostRivals)], func(rival *row) bool {
				return r.isClearlyAbove(rival, critical)
			})
			isWorse := better != nil && (across == nil || across.isWorse(r, better, field))
			return !isWorse && !r.isFarAbove(field[0])
		})
	}
	for _, r := range tied {
		r.Tied = true
	}
}

// criticalValues returns how many standard errors the mean of a sample of some size passes with probability level.
func criticalValues(level float64) func(size int) float64 {
	known := map[int]float64{0: 0} // an exact value has no sample
	return func(size int) float64 {
		if _, ok := known[size]; !ok {
			known[size] = distuv.StudentsT{Sigma: 1, Nu: float64(max(size-1, 1))}.Quantile(1 - level)
		}
		return known[size]
	}
}

// isFarAbove needs no error bar of the row's own.
func (r *row) isFarAbove(first *row) bool {
	ceiling := first.pooled.value
	if first.pooled.hasErrorBar() {
		ceiling = first.pooled.high
	}
	return IsError(r.Test) && ceiling > 0 && r.pooled.value > markovRatio*ceiling
}

// isClearlyAbove reports whether the noise of the paths cannot explain why the row is above a rival.
// Rows of one stepsize share their random numbers. That makes their difference less noisy than is taken here.
func (r *row) isClearlyAbove(rival *row, critical func(size int) float64) bool {
	own, least := r.pooled, rival.pooled
	noise := math.Hypot(critical(own.paths)*own.below, critical(least.paths)*least.above)
	return own.value-least.value > noise+equalExact*math.Abs(least.value)
}

func (r *row) values() []float64 {
	return lists.Map(r.byProblem, func(s score) float64 { return s.value })
}

// isAlwaysAbove reports whether the row is above a positive rival on every problem.
func (r *row) isAlwaysAbove(rival *row) bool {
	return slices.EqualFunc(r.byProblem, rival.byProblem, func(own, other score) bool {
		return own.value > other.value && other.value > 0
	})
}
