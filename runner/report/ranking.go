package report

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/tdsde/tdsde/runner/tables"
)

// errorTests are the tests by which a stepsize can be best.
var errorTests = []string{"sqerr", "msve", "mspbe", "rms"}

// tieTolerance is the relative difference under which two exact errors count as equal.
const tieTolerance = 1e-12

// markovRatio is 1/5%. By Markov's inequality, the sample mean of an error passes this many times
// its true mean in at most 5% of runs, however wide its error bar.
const markovRatio = 20

// ranking orders the stepsizes by TD's error after a fixed number of steps or episodes.
type ranking struct {
	test string
	rows []*tables.Moment // the least error first
}

// ranking returns false without a fixed length, or if the test has no values.
func (v *variant) ranking(test string) (ranking, bool) {
	rows := slices.DeleteFunc(v.lastMoments(td), func(m *tables.Moment) bool {
		return strings.TrimSpace(m.Test) != test || bestValue(m) == nil
	})
	if !v.fixedLength() || len(rows) == 0 {
		return ranking{}, false
	}
	slices.SortStableFunc(rows, func(a, b *tables.Moment) int { return cmp.Compare(*bestValue(a), *bestValue(b)) })
	return ranking{rows[0].Test, rows}, true
}

func (v *variant) rankings() []ranking {
	var all []ranking
	for _, test := range errorTests {
		if r, ok := v.ranking(test); ok {
			all = append(all, r)
		}
	}
	return all
}

func (r ranking) best() *tables.Moment { return r.rows[0] }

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

// caveats says why the best stepsize of the grid may not be the best there is.
func (v *variant) caveats(r ranking) []string {
	best := r.best()
	var ties groups
	for _, m := range r.rows[1:] {
		noise := z95 * math.Hypot(uncertainty(m), uncertainty(best))
		clearlyAbove := *bestValue(m)-*bestValue(best) > noise+tieTolerance**bestValue(best)
		farAbove := *bestValue(m) > markovRatio*(*bestValue(best)+z95*valueOr(best.Stderr, 0))
		switch {
		case clearlyAbove || farAbove:
		case noise == 0:
			ties.add("is just as good", v.stepsize(m.Alpha))
		case math.IsInf(noise, 1):
			ties.add("cannot be ranked against the best, for lack of an error bar", v.stepsize(m.Alpha))
		default:
			ties.add("is within the error bars of the best; more paths would decide", v.stepsize(m.Alpha))
		}
	}
	caveats := collect(ties.texts, func(text string) string {
		if alphas := ties.items[text]; len(alphas) > 1 {
			return "each of α = " + list(alphas) + " " + text
		}
		return "α = " + ties.items[text][0] + " " + text
	})
	switch i := slices.Index(v.alphas, best.Alpha); {
	case len(v.alphas) == 1:
	case i == 0:
		caveats = append(caveats, "the best is the grid's smallest stepsize, so a smaller one may be better still")
	case i == len(v.alphas)-1:
		caveats = append(caveats, "the best is the grid's largest stepsize, so a larger one may be better still")
	}
	return caveats
}
