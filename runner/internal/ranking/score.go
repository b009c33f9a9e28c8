package ranking

import (
	"cmp"
	"math"
	"slices"

	"github.com/tdsde/tdsde/estimators"
	"github.com/tdsde/tdsde/runner/internal/lists"
	"github.com/tdsde/tdsde/runner/tables"
)

// A score is the value of the test at the end of a run, with what is known of its error.
type score struct {
	value     float64 // NaN if there is none
	low, high float64 // the 95% interval, if it has an error bar
	// The standard errors that the paths leave, towards a true value above and below. They are 0 for an exact value,
	// and infinite where unknown. They differ where rare paths, which were not drawn, may raise an error.
	above, below float64
	paths        int // 0 for an exact value
	note         string
}

// The notes of the table.
const (
	diverged   = "paths diverged"
	noValue    = "no value; the table moments says why"
	notRun     = "not run on every problem"
	noErrorBar = "no error bar, so the true mean may be far larger"
)

// newScore prefers the exact value, which sees the rare large paths that a simulation misses.
func newScore(m *tables.Moment) score {
	switch {
	case m.Exact != nil:
		return score{value: *m.Exact, low: *m.Exact, high: *m.Exact}
	case lists.ValueOr(m.Diverged, 0) > 0:
		return missing(diverged)
	case m.Mean == nil:
		return missing(noValue)
	}
	s := score{value: *m.Mean, paths: int(m.Paths), note: noErrorBar}
	s.above, s.below = math.Inf(1), lists.ValueOr(m.StderrBelow, math.Inf(1))
	if m.Stderr != nil {
		s.above, s.below, s.note = *m.Stderr, *m.Stderr, ""
		s.setHalfWidth(s.pathsHalfWidth())
		s.low, s.high = lists.ValueOr(m.Low, s.low), lists.ValueOr(m.High, s.high) // a probability's is lopsided
	}
	return s
}

func missing(why string) score {
	return score{value: math.NaN(), above: math.Inf(1), below: math.Inf(1), note: why}
}

func (s score) hasValue() bool    { return !math.IsNaN(s.value) }
func (s score) hasErrorBar() bool { return estimators.Finite(s.above) }

func (s *score) setHalfWidth(half float64) { s.low, s.high = s.value-half, s.value+half }

func (s score) pathsHalfWidth() float64 {
	if s.paths == 0 {
		return 0
	}
	return estimators.Critical95(s.paths) * s.above
}

// compare puts the least first. A mean with no error bar has missed the paths that would raise it, so it comes after
// all that have one.
func (s score) compare(other score) int {
	standing := func(s score) int {
		switch {
		case s.hasErrorBar():
			return 0
		case s.hasValue():
			return 1
		}
		return 2
	}
	return cmp.Or(cmp.Compare(standing(s), standing(other)), cmp.Compare(s.value, other.value))
}

// worst returns the score that is known least well.
func worst(scores []score) score { return slices.MaxFunc(scores, score.compare) }

// poolPaths joins the scores of one problem under several seeds, whose paths are independent.
func poolPaths(seeds []score) score {
	if len(seeds) == 0 {
		return missing(notRun)
	}
	if len(seeds) == 1 || seeds[0].hasValue() && seeds[0].paths == 0 {
		return seeds[0]
	}
	pooled := score{note: worst(seeds).note}
	weight := 1 / float64(len(seeds)) // they differ in their seed alone, and so have as many paths
	for _, s := range seeds {
		pooled.paths += s.paths
		pooled.value += weight * s.value
		pooled.above, pooled.below = math.Hypot(pooled.above, weight*s.above), math.Hypot(pooled.below, weight*s.below)
	}
	pooled.setHalfWidth(pooled.pathsHalfWidth())
	return pooled
}

// poolProblems returns the mean over the problems, with Student's interval across them. The problems share their
// random numbers, so the errors of their paths may all lean one way. Those are averaged, and the interval is no
// narrower than they make it.
func poolProblems(problems []score) score {
	if len(problems) == 1 {
		return problems[0]
	}
	over := func(of func(score) float64) estimators.Estimate { return MeanOf(lists.Map(problems, of)) }
	across := over(func(s score) float64 { return s.value })
	pooled := score{
		value: across.Mean,
		above: over(func(s score) float64 { return s.above }).Mean,
		below: over(func(s score) float64 { return s.below }).Mean,
		note:  worst(problems).note,
	}
	for _, s := range problems {
		pooled.paths = max(pooled.paths, s.paths)
	}
	pooled.setHalfWidth(max(estimators.Critical95(len(problems))*across.Stderr, pooled.pathsHalfWidth()))
	if pooled.hasErrorBar() && !estimators.Finite(pooled.high-pooled.low) {
		return missing(diverged) // so far that the spread overflows
	}
	return pooled
}

// MeanOf returns the mean of a sample, with its standard error.
func MeanOf(sample []float64) estimators.Estimate {
	var sum, squares float64
	for _, x := range sample {
		sum += x
	}
	n := float64(len(sample))
	for _, x := range sample {
		squares += (x - sum/n) * (x - sum/n)
	}
	return estimators.Estimate{Mean: sum / n, Stderr: math.Sqrt(squares / (n - 1) / n)}
}
