package report

import (
	"cmp"
	"slices"

	"github.com/tdsde/tdsde/runner/tables"
)

// This is the text of a sweep of fixed length.

// leadError returns the error by which the variants' stepsizes are chosen, or "" if none has a best.
func (s sweep) leadError() string {
	return cmp.Or(where(s.errors, func(test *string) bool {
		return slices.ContainsFunc(s.variants, func(v *variant) bool { return v.best(*test) != nil })
	})...)
}

func (s sweep) comparesStepsizes() bool {
	return slices.ContainsFunc(s.variants, func(v *variant) bool { return len(v.alphas) > 1 })
}

func (s sweep) budgetHeadline() (string, tone) {
	test := s.leadError()
	switch {
	case test == "" && s.comparesStepsizes():
		return capitalized(noBestStepsize) + ".", undecided
	case test == "":
		return "The tests end at the values below.", neutral
	}
	ranked := s.those(func(v *variant) bool { return v.best(test) != nil })
	var stepsizes groups
	for _, v := range ranked {
		stepsizes.add(v.stepsize(v.best(test).Alpha), v.name())
	}
	var text string
	switch start := capitalized(s.end()); {
	case s.comparesStepsizes():
		text = start + ", the stepsize with the least " + test + " " + byValue(stepsizes, len(ranked)) + "."
		if s.compares(test) {
			text += " At those stepsizes " + bracket(ranked, test) + "."
		}
	case !s.compares(test):
		text = start + ", " + test + " has the values below."
	case len(stepsizes.texts) > 1:
		text = start + ", at each variant's own stepsize, " + bracket(ranked, test) + "."
	default:
		text = start + " at α = " + stepsizes.texts[0] + ", " + bracket(ranked, test) + "."
	}
	if unranked := s.those(func(v *variant) bool { return v.best(test) == nil }); len(unranked) > 0 {
		text += " That leaves out " + list(collect(unranked, (*variant).name)) + ", for want of an exact " + test +
			" or one with an error bar."
	}
	if !s.compares(test) {
		text += " " + s.whyUnlike(test)
	}
	return text, neutral
}

// bracket gives the least and the largest of the variants' best values.
func bracket(ranked []*variant, test string) string {
	byBest := func(a, b *variant) int { return cmp.Compare(*bestValue(a.best(test)), *bestValue(b.best(test))) }
	value := func(v *variant) string { return bestText(v.best(test)) + " (" + v.name() + ")" }
	ranked = slices.SortedStableFunc(slices.Values(ranked), byBest)
	if len(ranked) == 1 {
		return test + " is " + value(ranked[0])
	}
	if least := bestText(ranked[0].best(test)); ranked[0].best(test).Exact != nil &&
		least == bestText(ranked[len(ranked)-1].best(test)) {
		return test + " is " + least + " in " + count(len(ranked), "variant") + " alike"
	}
	text := test + " lies between " + value(ranked[0]) + " and " + value(ranked[len(ranked)-1])
	tied := where(ranked[1:], func(v **variant) bool { return tie((*v).best(test), ranked[0].best(test)) != "" })
	if len(tied) > 0 {
		text += "; " + list(collect(tied, (*variant).name)) + " may be as low as the least"
	}
	return text
}

// byValue writes "is 2^-4 in 3 of 4 variants and 2^-5 for steps=100", unless there are many values.
func byValue(values groups, variants int) string {
	const most = 3
	if len(values.texts) > most {
		return "depends on the variant"
	}
	return "is " + list(collect(values.texts, func(value string) string {
		if names := values.items[value]; len(names) > 1 {
			return value + " in " + outOf(len(names), variants, "variant")
		}
		return value + " for " + values.items[value][0]
	}))
}

// budgetColumn gives each variant's least value of an error, and the stepsize that it is at.
func (s sweep) budgetColumn(test string) column {
	header := []string{"α", test}
	if s.comparesStepsizes() {
		header = []string{"best α", "its " + test}
	} else if test != s.errors[0] { // the first column has given it
		header[0] = ""
	}
	if own := s.ownership(test); own != "" {
		header[1] += ", " + own
	}
	return column{header, func(v *variant) []string {
		m := v.shownError(test)
		switch {
		case m != nil && header[0] == "":
			return []string{"", bestText(m)}
		case m != nil:
			return []string{v.stepsize(m.Alpha), bestText(m)}
		case v.ranking(test).rows != nil:
			return []string{"", "no error bar"}
		case slices.Contains(v.tests, test) && len(v.diverged(td)) > 0:
			return []string{"", "diverged"}
		}
		return []string{"", ""}
	}}
}

// shownError returns an error at the variant's best stepsize or at its only one, and otherwise nil.
func (v *variant) shownError(test string) *tables.Moment {
	if r := v.ranking(test); len(v.alphas) == 1 && r.rows != nil {
		return r.rows[0]
	}
	return v.best(test)
}

// finalSection gives every test under every process: at a variant's best stepsize, or at several if it has none.
func (s sweep) finalSection() section {
	lead := s.leadError()
	hasMore := func(v *variant) bool {
		return !v.onlyErrorsOfTD() || len(v.tests) > len(s.errors) || len(v.alphas) > 1 && v.best(lead) == nil
	}
	if !s.fixedLength() || !slices.ContainsFunc(s.variants, hasMore) {
		return section{}
	}
	out := section{title: "Every test " + s.end()}
	if lead != "" && s.comparesStepsizes() {
		out.title += ", at the best α for " + lead
	}
	out.table.header = slices.Concat(s.keys, []string{"α", "test"}, processes)
	out.notes = []string{"A value is exact, or else simulated and given with its 95% interval."}
	for _, v := range s.variants {
		alphas := v.sampleStepsizes(len(s.variants) * len(v.tests))
		if best := v.best(lead); best != nil {
			alphas = []float64{best.Alpha}
		} else if len(v.alphas) > 1 {
			out.notes = append(out.notes, "A variant with no best stepsize is shown at several.")
		}
		for _, alpha := range slices.Backward(alphas) {
			s.addFinalRows(&out.table, v, alpha)
		}
		if len(v.distances) > 0 {
			out.notes = append(out.notes, lawCells)
		}
	}
	unlike := where(errorsAmong(s.tests()), func(test *string) bool { return !s.compares(*test) && *test != lead })
	out.notes = distinct(append(out.notes, collect(unlike, s.whyUnlike)...))
	return out
}

func (s sweep) addFinalRows(table *grid, v *variant, alpha float64) {
	for _, test := range v.tests {
		values := collect(processes, func(process string) string {
			m := v.final(curveKey{alpha, process, test})
			return cmp.Or(number(m.Exact), simulatedText(m))
		})
		if own := s.ownership(test); own != "" {
			test += ", " + own
		}
		if cmp.Or(values...) != "" {
			table.add(slices.Concat(s.keyCells(v), []string{v.stepsize(alpha), test}, values)...)
		}
	}
}
