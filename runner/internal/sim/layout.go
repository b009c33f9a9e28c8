package sim

import (
	"iter"

	"github.com/tdsde/tdsde/model/observable"
	"github.com/tdsde/tdsde/runner/internal/job"
)

// CovariancePairs yields the entries i ≤ j of the covariance that are recorded in d dimensions.
func CovariancePairs(d int) iter.Seq2[int, int] {
	return layout{dimension: d, covariance: true}.entries
}

func triangle(n int) int { return n * (n + 1) / 2 }

// A layout says what a Sums holds.
type layout struct {
	steps, dimension int
	kinds            []observable.Kind // by test
	bins             []lawBins

	controlled, covariance, floor, deterministic bool
}

func (s *Simulator) layout() layout {
	l := layout{
		steps: len(s.intervals) + 1, dimension: s.spec.System.Base.D, bins: s.laws,
		controlled: s.control != nil, covariance: s.spec.Covariance,
		floor: s.spec.Floor, deterministic: !s.spec.Process.Random(),
	}
	if l.floor {
		l.steps = 1
	}
	for _, test := range s.spec.Tests {
		l.kinds = append(l.kinds, test.Kind)
	}
	return l
}

// versions returns how many estimates a mean or a variance has: 0 is the plain one, and 1 has control variates.
func (l layout) versions() int {
	if l.controlled {
		return 2
	}
	return 1
}

// storedAs returns the kind whose sums a test has. A probability and a law keep a mean.
func storedAs(kind observable.Kind) observable.Kind {
	if kind == observable.Variance || kind == observable.Skewness {
		return kind
	}
	return observable.Mean
}

func countStoredAs(kinds []observable.Kind, stored observable.Kind) (count int) {
	for _, kind := range kinds {
		if storedAs(kind) == stored {
			count++
		}
	}
	return count
}

// place numbers a step and a test among those that are stored as the test is.
func (l layout) place(step, test int) int {
	stored := storedAs(l.kinds[test])
	return step*countStoredAs(l.kinds, stored) + countStoredAs(l.kinds[:test], stored)
}

// sizes are the lengths of the slices of a Sums, for one step.
type sizes struct{ means, pairs, known, shapes, coordinates, comoments int }

func (l layout) sizes() sizes {
	variances := countStoredAs(l.kinds, observable.Variance)
	n := sizes{
		means: countStoredAs(l.kinds, observable.Mean) * l.versions(), pairs: variances * l.versions(),
		known: variances, shapes: countStoredAs(l.kinds, observable.Skewness),
	}
	if l.covariance {
		n.coordinates, n.comoments = l.dimension, job.CovarianceEntries(l.dimension)
	}
	return n
}

// entries yields the recorded entries i ≤ j of the covariance.
func (l layout) entries(yield func(i, j int) bool) {
	for i := range l.dimension {
		for j := i; j < l.dimension && l.hasEntry(i, j); j++ {
			if !yield(i, j) {
				return
			}
		}
	}
}

func (l layout) hasEntry(i, j int) bool {
	return l.covariance && (i == j || job.HasFullCovariance(l.dimension))
}
