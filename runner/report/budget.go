package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/tdsde/tdsde/runner/tables"
)

// ranking orders the stepsizes by TD's error after a fixed number of steps.
type ranking struct {
	test string
	rows []*tables.Moment // the least error first
	// exact says that the order is that of the exact values.
	exact bool
}

// errorTests are the tests by which a stepsize can be best.
var errorTests = []string{"sqerr", "msve"}

const noBestStepsize = "No best stepsize: that takes sqerr or msve among the tests, with a value at the last step."

// ranking returns false without a budget of steps, or if the test has no values.
func (v *variant) ranking(test string) (ranking, bool) {
	rows := where(v.lastMoments(td), func(m **tables.Moment) bool {
		return strings.TrimSpace((*m).Test) == test && ((*m).Mean != nil || (*m).Exact != nil)
	})
	if v.problem.Steps == nil || len(rows) == 0 {
		return ranking{}, false
	}
	slices.SortStableFunc(rows, func(a, b *tables.Moment) int { return cmp.Compare(bestValue(a), bestValue(b)) })
	return ranking{rows[0].Test, rows, !slices.ContainsFunc(rows, func(m *tables.Moment) bool { return m.Exact == nil })}, true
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

// bestValue prefers the exact value, which sees the rare large paths that a simulation misses.
func bestValue(m *tables.Moment) float64 { return *cmp.Or(m.Exact, m.Mean) }

func uncertainty(m *tables.Moment) float64 {
	if m.Exact != nil {
		return 0
	}
	if m.Stderr == nil {
		return math.Inf(1)
	}
	return *m.Stderr
}

func (r ranking) best() *tables.Moment { return r.rows[0] }

// value writes the least error, and how it is known.
func (r ranking) value() string {
	if m := r.best(); m.Exact == nil {
		return estimate(m.Mean, m.Stderr)
	}
	return number(r.best().Exact) + ", exact"
}

// ties returns the other stepsizes whose error is not surely larger than the least.
func (r ranking) ties() []string {
	var ties []string
	best := r.best()
	for _, m := range r.rows[1:] {
		if bestValue(m)-bestValue(best) <= z95*math.Hypot(uncertainty(m), uncertainty(best))+1e-12*bestValue(best) {
			ties = append(ties, stepsize(m.Alpha))
		}
	}
	return ties
}

// caveats says why the best stepsize of the grid may not be the best there is.
func (v *variant) caveats(r ranking) []string {
	var caveats []string
	if ties := r.ties(); len(ties) > 0 {
		verb, how := " is", " within the error bars; more paths would decide"
		if len(ties) > 1 {
			verb = " are"
		}
		if r.exact {
			how = " just as good"
		}
		caveats = append(caveats, "α = "+list(ties)+verb+how)
	}
	switch i := slices.Index(v.alphas, r.best().Alpha); {
	case len(v.alphas) == 1:
		caveats = append(caveats, "there is no other stepsize to compare it with")
	case i == 0:
		caveats = append(caveats, "the best is the grid's smallest stepsize, so a smaller one may be better still")
	case i == len(v.alphas)-1:
		caveats = append(caveats, "the best is the grid's largest stepsize, so a larger one may be better still")
	}
	return caveats
}

func (v *variant) budgetDocument() document {
	steps := count(*v.problem.Steps, "step")
	d := document{tone: neutral}
	s := section{
		title: "TD after " + steps,
		intro: "A large stepsize forgets the starting point quickly but stays noisy; a small one is quiet but slow. " +
			"sqerr is the mean of ‖θ − θ*‖², and msve the mean squared error of the values.",
		table:   grid{header: []string{"α"}},
		figures: func() []figure { return []figure{v.budgetFigure()} },
	}
	var answers, tests []string
	var caveats groups
	for _, r := range v.rankings() {
		answers = append(answers, fmt.Sprintf("α = %s for %s (%s)", stepsize(r.best().Alpha), r.test, r.value()))
		tests = append(tests, r.test)
		for _, caveat := range v.caveats(r) {
			caveats.add(caveat, r.test)
		}
	}
	d.headline = "After " + steps + ", the best stepsize is " + strings.Join(answers, " and ") + "."
	if len(answers) == 0 {
		d.headline, d.tone = noBestStepsize, undecided
		tests = v.tests[:min(len(v.tests), 2)]
	}
	for _, test := range tests {
		s.table.header = append(s.table.header, test+", simulated (95%)", test+", exact")
	}
	for _, alpha := range slices.Backward(v.alphas) {
		row := []string{stepsize(alpha)}
		for _, test := range tests {
			m := cmp.Or(v.last[momentKey{alpha, td, test}], new(tables.Moment))
			row = append(row, simulatedCell(m), number(m.Exact))
		}
		s.table.add(row...)
	}
	s.notes = caveats.lines()
	d.sections = []section{s}
	return d
}

func simulatedCell(m *tables.Moment) string {
	if positive(m.Diverged) {
		return "diverged"
	}
	return estimate(m.Mean, m.Stderr)
}
