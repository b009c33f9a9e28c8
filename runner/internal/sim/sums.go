package sim

import (
	"iter"
	"math"
	"slices"

	"github.com/tdsde/tdsde/estimators"
	"github.com/tdsde/tdsde/model"
)

// maxFullCovariance is the largest D for which more than the diagonal is recorded.
const maxFullCovariance = 16

// CovariancePairs yields the entries i ≤ j of the covariance that are recorded in d dimensions.
func CovariancePairs(d int) iter.Seq2[int, int] {
	return layout{dimension: d, covariance: true}.entries
}

// CovarianceEntries counts the CovariancePairs.
func CovarianceEntries(d int) int {
	if d > maxFullCovariance {
		return d
	}
	return triangle(d)
}

func triangle(n int) int { return n * (n + 1) / 2 }

// A layout says what a Sums holds.
type layout struct {
	steps, dimension int
	variance         []bool // by test

	controlled, covariance, floor, deterministic bool
}

func (s *Simulator) layout() layout {
	l := layout{
		steps: len(s.legs) + 1, dimension: s.spec.System.D,
		controlled: s.control != nil, covariance: s.spec.Covariance,
		floor: s.spec.Floor, deterministic: s.spec.Process == model.ODE,
	}
	if l.floor {
		l.steps = 1
	}
	for _, test := range s.spec.Tests {
		l.variance = append(l.variance, test.Variance)
	}
	return l
}

// versions returns how many estimates a test has: the plain one, and perhaps one
// with control variates.
func (l layout) versions() int {
	if l.controlled {
		return 2
	}
	return 1
}

// countTests returns how many of the first n tests are, or are not, variances.
func (l layout) countTests(n int, variance bool) (count int) {
	for _, v := range l.variance[:n] {
		if v == variance {
			count++
		}
	}
	return count
}

// place numbers a step and a test among those of the test's kind.
func (l layout) place(step, test int) int {
	return step*l.countTests(len(l.variance), l.variance[test]) + l.countTests(test, l.variance[test])
}

// Sums is all that is kept of a range of paths. A step is an index into Mesh.Steps,
// and 0 for the floor.
type Sums struct {
	Paths int

	layout
	stopped, diverged []int64                // by step
	means             []estimators.Moments   // by step, test other than a variance, and version
	pairs             []estimators.Pair      // by step, variance and version
	known             []float64              // LVLᵀ, by step and variance
	coordinates       []estimators.Moments   // by step and coordinate
	comoments         []estimators.Comoments // by step and entry of the covariance
	kept              []float64              // by path, step and coordinate; NaN first once diverged
}

// sizes are the lengths of the slices of a Sums, for one step.
type sizes struct{ means, pairs, known, coordinates, comoments int }

func (l layout) sizes() sizes {
	variances := l.countTests(len(l.variance), true)
	n := sizes{means: (len(l.variance) - variances) * l.versions(), pairs: variances * l.versions(), known: variances}
	if l.covariance {
		n.coordinates, n.comoments = l.dimension, CovarianceEntries(l.dimension)
	}
	return n
}

func newSums(l layout, paths, kept int) *Sums {
	n := l.sizes()
	return &Sums{
		Paths: paths, layout: l,
		stopped: make([]int64, l.steps), diverged: make([]int64, l.steps),
		means:       make([]estimators.Moments, l.steps*n.means),
		pairs:       make([]estimators.Pair, l.steps*n.pairs),
		known:       make([]float64, l.steps*n.known),
		coordinates: make([]estimators.Moments, l.steps*n.coordinates),
		comoments:   make([]estimators.Comoments, l.steps*n.comoments),
		kept:        make([]float64, kept*l.steps*l.dimension),
	}
}

func (s *Sums) meansOf(step, test int) []estimators.Moments {
	return s.means[s.place(step, test)*s.versions():][:s.versions()]
}

func (s *Sums) pairsOf(step, test int) []estimators.Pair {
	return s.pairs[s.place(step, test)*s.versions():][:s.versions()]
}

func (s *Sums) knownOf(step, test int) *float64 { return &s.known[s.place(step, test)] }

func (s *Sums) comomentsOf(step, i, j int) *estimators.Comoments {
	if s.dimension > maxFullCovariance {
		return &s.comoments[step*s.dimension+i]
	}
	return &s.comoments[step*triangle(s.dimension)+triangle(j)+i]
}

func (s *Sums) coordinatePair(step, i, j int) estimators.Pair {
	coordinates := s.coordinates[step*s.dimension:]
	return estimators.Pair{X: coordinates[i], Y: coordinates[j], Comoments: *s.comomentsOf(step, i, j)}
}

func (s *Sums) position(path, step int) []float64 {
	return s.kept[(path*s.steps+step)*s.dimension:][:s.dimension]
}

// Mergeable reports whether two Sums hold the same quantities, as those of one
// Spec do. Merge needs that.
func Mergeable(left, right *Sums) bool {
	return slices.Equal(left.header(), right.header())
}

// Merge returns the Sums of two ranges of paths, left's before right's.
func Merge(left, right *Sums) *Sums {
	n, m := left.Paths, right.Paths
	s := newSums(left.layout, n+m, 0)
	s.kept = slices.Concat(left.kept, right.kept)
	copy(s.known, left.known)
	for i := range s.means {
		s.means[i] = left.means[i].Merge(n, right.means[i], m)
	}
	for i := range s.pairs {
		s.pairs[i] = left.pairs[i].Merge(n, right.pairs[i], m)
	}
	for step := range s.steps {
		s.stopped[step] = left.stopped[step] + right.stopped[step]
		s.diverged[step] = left.diverged[step] + right.diverged[step]
		for i, j := range s.entries {
			pair := left.coordinatePair(step, i, j).Merge(n, right.coordinatePair(step, i, j), m)
			s.coordinates[step*s.dimension+i], *s.comomentsOf(step, i, j) = pair.X, pair.Comoments
		}
	}
	return s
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
	return l.covariance && (i == j || l.dimension <= maxFullCovariance)
}

func unknown() estimators.Estimate { return estimators.Estimate{Mean: math.NaN(), Stderr: math.NaN()} }

// Test estimates the mean of φ − Offset, or the variance for a var test. It is NaN
// once a path has diverged.
//
// Control variates can do harm: where α is large for the chain's mixing, where most
// paths have stopped, or at a kink of φ. The plain estimate, which is just as
// unbiased, is given where it is clearly the better one. A plain error of zero is no
// evidence of that: it may only mean that a rare outcome has not been seen.
func (s *Sums) Test(step, test int) estimators.Estimate {
	plain := s.version(step, test, 0)
	if !s.controlled || s.Stopped(step) == s.Paths {
		return plain
	}
	controlled := s.version(step, test, 1)
	if math.IsNaN(controlled.Stderr) || plain.Stderr > 0 && plain.Stderr < controlled.Stderr/1.25 {
		return plain
	}
	return controlled
}

func (s *Sums) version(step, test, version int) estimators.Estimate {
	switch {
	case s.diverged[step] > 0:
		return unknown()
	case !s.variance[test]:
		e := s.meansOf(step, test)[version].Estimate(s.Paths)
		if s.deterministic && !math.IsNaN(e.Mean) {
			e.Stderr = 0
		}
		return e
	case s.deterministic:
		return estimators.Estimate{}
	case s.floor:
		return s.pairsOf(step, test)[version].PooledVariance(s.Paths)
	}
	e := s.pairsOf(step, test)[version].Covariance(s.Paths)
	if version == 1 {
		e.Mean += *s.knownOf(step, test)
	}
	return e
}

// Covariance estimates the covariance of the coordinates i ≤ j, counted from 0. It
// is NaN where it was not recorded: off the diagonal above D = 16.
func (s *Sums) Covariance(step, i, j int) estimators.Estimate {
	switch {
	case s.diverged[step] > 0 || !s.hasEntry(i, j):
		return unknown()
	case s.deterministic:
		return estimators.Estimate{}
	}
	return s.coordinatePair(step, i, j).Covariance(s.Paths)
}

// Stopped returns how many paths have left the ball by the step.
func (s *Sums) Stopped(step int) int { return int(s.stopped[step]) }

// Diverged returns how many paths had a coordinate past 1e100, or not finite, at
// the step or an earlier recorded one.
func (s *Sums) Diverged(step int) int { return int(s.diverged[step]) }

// KeptPaths returns how many paths were kept: the first ones of the range.
func (s *Sums) KeptPaths() int { return len(s.kept) / (s.steps * s.dimension) }

// Kept returns e = θ − θ* on a kept path, or nil once it has diverged.
func (s *Sums) Kept(path, step int) []float64 {
	if e := s.position(path, step); !math.IsNaN(e[0]) {
		return slices.Clone(e)
	}
	return nil
}
