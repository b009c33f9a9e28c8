package view

import (
	"cmp"
	"math"

	"github.com/tdsde/tdsde/runner/report/internal/lists"
	"github.com/tdsde/tdsde/runner/report/internal/words"
	"github.com/tdsde/tdsde/runner/tables"
)

// A Ranking orders the stepsizes by TD's error after a fixed number of steps or episodes.
type Ranking struct {
	Test string
	// Rows has the trusted rows first, and within each part the least error first.
	// A simulated mean with no error bar is not trusted: it has missed the paths that would raise it.
	Rows    []*tables.Moment
	Trusted int // how many are
}

// Ranking has no rows without a fixed length, or if the test has no values.
func (v *Variant) Ranking(test string) Ranking {
	var trusted, untrusted []*tables.Moment
	for _, alpha := range v.Alphas {
		switch m := v.last[curveKey{alpha, TD, test}]; {
		case !v.FixedLength() || m == nil:
		case m.Exact != nil, m.Mean != nil && m.Stderr != nil:
			trusted = append(trusted, m)
		case m.Mean != nil:
			untrusted = append(untrusted, m)
		}
	}
	value := func(m *tables.Moment) float64 { return *Value(m) }
	return Ranking{test, append(lists.SortedBy(trusted, value), lists.SortedBy(untrusted, value)...), len(trusted)}
}

// Rankings returns those of the errors that have values.
func (v *Variant) Rankings() []Ranking {
	return lists.Filter(lists.Map(ErrorsAmong(v.Tests), v.Ranking), func(r Ranking) bool { return len(r.Rows) > 0 })
}

// DecidedRankings returns those that have a best stepsize.
func (v *Variant) DecidedRankings() []Ranking {
	return lists.Filter(v.Rankings(), func(r Ranking) bool { return r.Trusted > 0 })
}

// Best returns the least error that can be trusted, or nil if none can.
func (r Ranking) Best() *tables.Moment { return cmp.Or(r.Rows[:r.Trusted]...) }

// Best returns that of a test's ranking.
func (v *Variant) Best(test string) *tables.Moment { return v.Ranking(test).Best() }

// ShownError returns an error at the variant's best stepsize or at its only one, and otherwise nil.
func (v *Variant) ShownError(test string) *tables.Moment {
	if len(v.Alphas) == 1 {
		return cmp.Or(v.Ranking(test).Rows...)
	}
	return v.Best(test)
}

// Value prefers the exact value, which sees the rare large paths that a simulation misses.
func Value(m *tables.Moment) *float64 { return cmp.Or(m.Exact, m.Mean) }

// uncertainty is the standard error of Value.
func uncertainty(m *tables.Moment) float64 {
	if m.Exact != nil {
		return 0
	}
	return lists.ValueOr(m.Stderr, math.Inf(1))
}

const (
	// tieTolerance is the relative difference under which two exact errors count as equal.
	tieTolerance = 1e-12
	// markovRatio is 1/5%. By Markov's inequality, the sample mean of an error passes this many times
	// its true mean in at most 5% of runs, however wide its error bar.
	markovRatio = 20
)

// Tie says why an error may be as small as the best, and is empty if it is clearly larger.
func Tie(m, best *tables.Moment) string {
	value, least := *Value(m), *Value(best)
	noise := words.Z95 * math.Hypot(uncertainty(m), uncertainty(best))
	clearlyAbove := value-least > noise+tieTolerance*least
	farAbove := value > markovRatio*(least+words.Z95*lists.ValueOr(best.Stderr, 0))
	switch {
	case clearlyAbove || farAbove:
		return ""
	case noise == 0:
		return "is just as good"
	case math.IsInf(noise, 1):
		return "cannot be ranked against the best, for lack of an error bar"
	}
	return "is within the error bars of the best; more paths would decide"
}
