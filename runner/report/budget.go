package report

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/tdsde/tdsde/estimators"
	"github.com/tdsde/tdsde/runner/tables"
)

// finalRows is about the most rows that the table of last values has, before it keeps to fewer stepsizes.
const finalRows = 24

const (
	noBestStepsize = "no stepsize is named best: that takes sqerr, msve, mspbe, rms or the root of one among the " +
		"tests, with a last value that is exact or has an error bar"
	errorMeanings = "sqerr is the mean of ‖θ − θ*‖², msve the mean squared error of the values, mspbe the mean " +
		"squared projected Bellman error, and rms the root of the mean squared error over the states, on each path."
	lawCells = "A law's value is its Kolmogorov distance from that of td. Where its interval reaches 0, noise alone could give it."
)

func (v *variant) budgetHeadline() (string, tone) {
	rankings := v.rankings()
	switch {
	case len(v.alphas) == 1 && len(rankings) == 0:
		return "After " + v.length() + " at " + v.stepsizeRange() + ", the tests have the values below.", neutral
	case len(v.alphas) == 1:
		values := collect(rankings, func(r ranking) string { return r.test + " is " + bestText(r.rows[0]) })
		return "After " + v.length() + " at " + v.stepsizeRange() + ", " + list(values) + ".", neutral
	case len(v.decidedRankings()) == 0:
		return "After " + v.length() + ", " + noBestStepsize + ".", undecided
	}
	bests := collect(v.decidedRankings(), func(r ranking) string {
		value := bestText(r.best())
		trusted := where(r.rows, func(m **tables.Moment) bool { return isTrusted(*m) })
		if unranked := len(v.alphas) - len(trusted); unranked > 0 {
			value += fmt.Sprintf("; %d cannot be ranked", unranked)
		}
		if slices.ContainsFunc(trusted[1:], func(m *tables.Moment) bool { return tie(m, r.best()) != "" }) {
			value += "; others may be as good"
		}
		return fmt.Sprintf("α = %s for %s (%s)", v.stepsize(r.best().Alpha), r.test, value)
	})
	among := count(len(v.alphas), "stepsize")
	return "After " + v.length() + ", the best of " + among + " is " + list(bests) + ".", neutral
}

// budgetSection compares the stepsizes by TD's errors.
func (v *variant) budgetSection() section {
	if len(v.alphas) < 2 || len(v.rankings()) == 0 {
		return section{}
	}
	s := section{
		title:   "Errors of " + td + " after " + v.length(),
		intro:   "A large stepsize forgets the starting point quickly but stays noisy; a small one is quiet but slow. " + errorMeanings,
		table:   grid{header: []string{"α"}},
		figures: func() []figure { return []figure{v.budgetFigure()} },
	}
	for _, alpha := range slices.Backward(v.alphas) {
		s.table.add(v.stepsize(alpha))
	}
	var caveats groups
	for _, r := range v.rankings() {
		s.table.header = append(s.table.header, r.test+" (95%)", r.test+", exact")
		for i, alpha := range slices.Backward(v.alphas) {
			m := v.final(curveKey{alpha, td, r.test})
			row := &s.table.rows[len(v.alphas)-1-i]
			*row = append(*row, simulatedText(m), exactBeside(m.Exact, m.Stderr))
		}
		for _, caveat := range v.caveats(r) {
			caveats.add(caveat, r.test)
		}
	}
	s.notes = caveats.lines()
	return s
}

// final returns a test's value at the last step, with nulls where it has none. For a law that is the distance from TD's.
func (v *variant) final(key curveKey) *tables.Moment {
	if gap := v.distances[key]; gap != nil {
		return v.distance(gap)
	}
	return cmp.Or(v.last[key], new(tables.Moment))
}

// distance returns a Kolmogorov distance with its interval. Noise raises a distance, so its standard error does not give that.
func (v *variant) distance(gap *tables.Gap) *tables.Moment {
	m := &tables.Moment{Mean: gap.Gap, Exact: gap.Exact, Note: gap.Note}
	paths := func(process string) int {
		i := slices.IndexFunc(v.Distributions, func(r tables.Distribution) bool { return r.Alpha == gap.Alpha && r.Process == process })
		if i < 0 || !processNamed(process).Random() {
			return 0 // the law is known exactly
		}
		return int(v.Distributions[i].Paths)
	}
	if gap.Gap != nil && paths(td) > 0 {
		// Any two laws that far apart have the same band.
		apart := estimators.Kolmogorov(
			estimators.Law{CDF: []float64{*gap.Gap}, Samples: paths(td)}, estimators.Law{CDF: []float64{0}, Samples: paths(gap.Model)})
		band := estimators.LargestDistance([]estimators.Distance{apart})
		m.Low, m.High = &band.Low, &band.High
	}
	return m
}

// onlyErrorsOfTD reports whether a table of TD's errors already has every test and process.
func (v *variant) onlyErrorsOfTD() bool {
	return len(v.tests) == len(v.rankings()) && !slices.ContainsFunc(processes, func(name string) bool { return name != td && v.has(name) })
}

// finalSection gives every test under every process at the last step.
func (v *variant) finalSection() section {
	if len(v.alphas) > 1 && v.onlyErrorsOfTD() {
		return section{}
	}
	s := section{title: "Every test at the last step", table: v.finalGrid(v.alphas, false)}
	if v.fixedLength() {
		s.title = "Every test after " + v.length()
	}
	if len(s.table.rows) > finalRows && len(v.alphas) > 1 {
		alphas := v.sampleStepsizes(len(s.table.rows) / len(v.alphas))
		shown := outOf(len(alphas), len(v.alphas), "stepsize")
		if decided := v.decidedRankings(); len(decided) > 0 {
			alphas, shown = []float64{decided[0].best().Alpha}, "the best stepsize for "+decided[0].test
		}
		s.details = []detail{{"The same at every stepsize", v.finalGrid(v.alphas, true)}}
		s.table = v.finalGrid(alphas, false)
		if len(alphas) < len(v.alphas) {
			s.notes = []string{"This shows " + shown + "; moments.parquet has the rest."}
		}
	}
	if len(v.distances) > 0 {
		s.notes = append(s.notes, lawCells)
	}
	return s
}

// finalGrid gives the reason in a row that has no value, and with allNotes every row's note.
func (v *variant) finalGrid(alphas []float64, allNotes bool) grid {
	g := grid{header: []string{"test", "α", "process", "simulated (95%)", "exact", "note"}}
	for _, test := range v.tests {
		for _, alpha := range slices.Backward(alphas) {
			for _, process := range processes {
				key := curveKey{alpha, process, test}
				if v.last[key] == nil && v.distances[key] == nil {
					continue
				}
				m, note := v.final(key), ""
				if allNotes || bestValue(m) == nil && !hasDiverged(m) {
					note = m.Note
				}
				g.add(test, v.stepsize(alpha), process, simulatedText(m), exactBeside(m.Exact, m.Stderr), note)
			}
		}
	}
	return g
}
