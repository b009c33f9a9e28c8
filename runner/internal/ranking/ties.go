package ranking

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/tdsde/tdsde/runner/internal/lists"
)

// The first row and those tied with it hold the truly best one with probability 95%. That row is left out only if it
// is found worse than the first, which may be any of the others. So the risk is shared among the rows (Bonferroni), as
// in Gupta's selection of a subset. Rows that are found worse no longer count, and the rest are tried again (Holm).
const (
	// risk is that of each of the two ways in which a row can be found worse across problems.
	risk = 0.025
	// equalExact is the relative difference under which two exact values count as equal.
	equalExact = 1e-9
	// markovRatio is 1/5%. By Markov's inequality, the sample mean of an error passes this many times
	// its true mean in at most 5% of runs, however wide its spread.
	markovRatio = 20
)

// markTies is given the rows in the order of their ranks. The first counts as tied with itself.
func markTies(rows []*row) {
	tied := lists.Filter(rows, func(r *row) bool { return r.pooled.hasValue() })
	for before := 0; len(tied) > 1 && len(tied) != before; {
		before = len(tied)
		first, level := tied[0], risk/float64(before-1)
		critical := criticalValues(level)
		tied = lists.Filter(tied, func(r *row) bool { return r == first || !r.isWorse(first, critical) })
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

// isWorse reports whether the evidence shows that the row's true value is above the first's.
func (r *row) isWorse(first *row, critical func(size int) float64) bool {
	own, least := r.pooled, first.pooled
	ceiling := least.value
	if least.hasErrorBar() {
		ceiling = least.high
	}
	if IsError(r.Test) && ceiling > 0 && own.value > markovRatio*ceiling {
		return true
	}

	// Rows of one stepsize share their random numbers. That makes their difference less noisy than is taken here.
	noise := math.Hypot(critical(own.paths)*own.below, critical(least.paths)*least.above)
	if !(own.value-least.value > noise+equalExact*math.Abs(least.value)) {
		return false
	}
	problems := len(r.byProblem)
	if problems == 1 {
		return true
	}
	isPositive := func(sample []float64) bool {
		e := MeanOf(sample)
		return e.Mean > critical(problems)*e.Stderr
	}
	differences := make([]float64, problems)
	for i := range differences {
		differences[i] = r.byProblem[i].value - first.byProblem[i].value
	}
	ratios, alwaysAbove := logRatios(r.byProblem, first.byProblem)
	return isPositive(differences) || alwaysAbove && isPositive(ratios)
}

// logRatios is for a row that is above the first on every problem, and reports whether it is. Its differences may
// still look like noise, if the problems are of unlike scale or it is far worse on one of them. So they are taken in
// logarithms, and cut off at twice their median, which can only lower their mean.
func logRatios(own, first []score) (ratios []float64, alwaysAbove bool) {
	for i := range own {
		if !(own[i].value > first[i].value && first[i].value > 0) {
			return nil, false
		}
		ratios = append(ratios, math.Log(own[i].value/first[i].value))
	}
	slices.Sort(ratios)
	most := 2 * ratios[len(ratios)/2]
	return lists.Map(ratios, func(ratio float64) float64 { return min(ratio, most) }), true
}
