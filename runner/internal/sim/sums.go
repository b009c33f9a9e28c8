package sim

import (
	"slices"

	"github.com/tdsde/tdsde/estimators"
	"github.com/tdsde/tdsde/runner/internal/job"
)

// Sums is all that is kept of a range of paths. A step is an index into Mesh.Steps,
// and 0 for the floor.
type Sums struct {
	Paths int

	layout
	stopped, diverged []int64                // by step
	means             []estimators.Moments   // by step, test that keeps a mean, and version
	pairs             []estimators.Pair      // by step, variance and version
	known             []float64              // LVLᵀ, by step and variance
	shapes            []estimators.Shape     // by step and skewness
	laws              []estimators.Histogram // as the layout's bins
	coordinates       []estimators.Moments   // by step and coordinate
	comoments         []estimators.Comoments // by step and entry of the covariance
	kept              []float64              // by path, step and coordinate; NaN first once diverged
}

func newSums(l layout, paths, kept int) *Sums {
	n := l.sizes()
	s := &Sums{
		Paths: paths, layout: l,
		stopped: make([]int64, l.steps), diverged: make([]int64, l.steps),
		means:       make([]estimators.Moments, l.steps*n.means),
		pairs:       make([]estimators.Pair, l.steps*n.pairs),
		known:       make([]float64, l.steps*n.known),
		coordinates: make([]estimators.Moments, l.steps*n.coordinates),
		comoments:   make([]estimators.Comoments, l.steps*n.comoments),
		shapes:      make([]estimators.Shape, l.steps*n.shapes),
		kept:        make([]float64, kept*l.steps*l.dimension),
	}
	for _, bins := range l.bins {
		s.laws = append(s.laws, estimators.NewHistogram(bins.edges))
	}
	return s
}

func (s *Sums) meansOf(step, test int) []estimators.Moments {
	return s.means[s.place(step, test)*s.versions():][:s.versions()]
}

func (s *Sums) pairsOf(step, test int) []estimators.Pair {
	return s.pairs[s.place(step, test)*s.versions():][:s.versions()]
}

func (s *Sums) knownOf(step, test int) *float64 { return &s.known[s.place(step, test)] }

func (s *Sums) shapeOf(step, test int) *estimators.Shape { return &s.shapes[s.place(step, test)] }

// lawOf returns nil at a step at which the law is not taken.
func (s *Sums) lawOf(step, test int) *estimators.Histogram {
	for i, bins := range s.bins {
		if bins.step == step && bins.test == test {
			return &s.laws[i]
		}
	}
	return nil
}

func (s *Sums) comomentsOf(step, i, j int) *estimators.Comoments {
	if !job.HasFullCovariance(s.dimension) {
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
	for i := range s.shapes {
		s.shapes[i] = left.shapes[i].Merge(n, right.shapes[i], m)
	}
	for i := range s.laws {
		s.laws[i] = left.laws[i].Merge(right.laws[i])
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

// repeated lets the one path of a process without noise stand for count of them, of which some are kept.
// Sums are never changed once made, so the result shares the moments.
func (s *Sums) repeated(count, kept int) *Sums {
	times := func(tally []int64) []int64 {
		tally = slices.Clone(tally)
		for i := range tally {
			tally[i] *= int64(count)
		}
		return tally
	}
	many := *s
	many.Paths = count
	many.kept = slices.Repeat(s.kept, kept)
	many.laws = nil
	many.stopped, many.diverged = times(s.stopped), times(s.diverged)
	for _, law := range s.laws {
		many.laws = append(many.laws, estimators.Histogram{Edges: law.Edges, Counts: times(law.Counts)})
	}
	return &many
}
