package report

import (
	"cmp"
	"math"
	"slices"

	"github.com/tdsde/tdsde/runner/tables"
)

// tieTolerance is the relative difference under which two exact errors count as equal.
const tieTolerance = 1e-12

// markovRatio is 1/5%. By Markov's inequality, the sample mean of an error passes this many times
// its true mean in at most 5% of runs, however wide its error bar.
const markovRatio = 20

// ranking orders the stepsizes by TD's error after a fixed number of steps or episodes.
type ranking struct {
	test string
	rows []*tables.Moment // those that can be trusted first, and then by their error
}

// ranking has no rows without a fixed length, or if the test has no values.
func (v *variant) ranking(test string) ranking {
	r := ranking{test: test}
	for _, alpha := range v.alphas {
		if m := v.last[curveKey{alpha, td, test}]; v.fixedLength() && m != nil && bestValue(m) != nil {
			r.rows = append(r.rows, m)
		}
	}
	slices.SortStableFunc(r.rows, func(a, b *tables.Moment) int { return cmp.Compare(*bestValue(a), *bestValue(b)) })
	r.rows = slices.Concat(
		where(r.rows, func(m **tables.Moment) bool { return isTrusted(*m) }),
		where(r.rows, func(m **tables.Moment) bool { return !isTrusted(*m) }))
	return r
}

// rankings returns those of the errors that have values.
func (v *variant) rankings() []ranking {
	return where(collect(errorsAmong(v.tests), v.ranking), func(r *ranking) bool { return r.rows != nil })
}

// isTrusted is false for a simulated mean with no error bar, which has missed the paths that would raise it.
func isTrusted(m *tables.Moment) bool { return m.Exact != nil || m.Stderr != nil }

// best returns the least error that can be trusted, or nil if none can.
func (r ranking) best() *tables.Moment {
	if r.rows == nil || !isTrusted(r.rows[0]) {
		return nil
	}
	return r.rows[0]
}

func (v *variant) best(test string) *tables.Moment { return v.ranking(test).best() }

// decidedRankings returns those that have a best stepsize.
func (v *variant) decidedRankings() []ranking {
	return where(v.rankings(), func(r *ranking) bool { return r.best() != nil })
}

// bestValue prefers the exact value, which sees the rare large paths that a simulation misses.
func bestValue(m *tables.Moment) *float64 { return cmp.Or(m.Exact, m.Mean) }

// bestText writes bestValue, and how it is known.
func bestText(m *tables.Moment) string {
	if m.Exact == nil {
		return simulatedText(m)
	}
	return number(m.Exact) + " exact"
}

func simulatedText(m *tables.Moment) string {
	if hasDiverged(m) {
		return "diverged"
	}
	return intervalText(m.Mean, m.Stderr, m.Low, m.High)
}

// uncertainty is the standard error of bestValue.
func uncertainty(m *tables.Moment) float64 {
	if m.Exact != nil {
		return 0
	}
	return valueOr(m.Stderr, math.Inf(1))
}

// tie says why an error may be as small as the best, and is empty if it is clearly larger.
func tie(m, best *tables.Moment) string {
	noise := z95 * math.Hypot(uncertainty(m), uncertainty(best))
	clearlyAbove := *bestValue(m)-*bestValue(best) > noise+tieTolerance**bestValue(best)
	farAbove := *bestValue(m) > markovRatio*(*bestValue(best)+z95*valueOr(best.Stderr, 0))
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

// ties says of each stepsize that may be as good as the best why that is.
func (v *variant) ties(r ranking) []string {
	var ties groups
	for _, m := range r.rows[1:] {
		ties.add(tie(m, r.best()), v.stepsize(m.Alpha))
	}
	for _, alpha := range v.alphas {
		if m := v.final(curveKey{alpha, td, r.test}); bestValue(m) == nil && !hasDiverged(m) {
			ties.add("has no value; moments.parquet says why", v.stepsize(alpha))
		}
	}
	return collect(ties.texts, func(text string) string {
		if alphas := ties.items[text]; len(alphas) > 1 {
			return "each of α = " + list(alphas) + " " + text
		}
		return "α = " + ties.items[text][0] + " " + text
	})
}

// caveats says why the best stepsize of the grid may not be the best there is.
func (v *variant) caveats(r ranking) []string {
	if len(v.alphas) == 1 {
		return nil
	}
	if r.best() == nil {
		return []string{"no stepsize is named best, for lack of an error bar"}
	}
	caveats := v.ties(r)
	switch i := slices.Index(v.alphas, r.best().Alpha); {
	case i == 0:
		caveats = append(caveats, "the best is the grid's smallest stepsize, so a smaller one may be better still")
	case i == len(v.alphas)-1:
		caveats = append(caveats, "the best is the grid's largest stepsize, so a larger one may be better still")
	}
	return caveats
}
