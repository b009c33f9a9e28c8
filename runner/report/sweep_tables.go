package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tdsde/tdsde/runner/tables"
)

// budgetHeadline compares the variants by the first error test that any has.
func (s sweep) budgetHeadline() (string, tone) {
	for _, test := range errorTests {
		best := map[*variant]*tables.Moment{}
		ranked := s.those(func(v *variant) bool {
			r, ok := v.ranking(test)
			if ok {
				best[v] = r.best()
			}
			return ok
		})
		if len(ranked) == 0 {
			continue
		}
		var stepsizes groups
		for _, v := range ranked {
			stepsizes.add(v.stepsize(best[v].Alpha), v.name())
		}
		slices.SortStableFunc(ranked, func(a, b *variant) int { return cmp.Compare(*bestValue(best[a]), *bestValue(best[b])) })
		value := func(v *variant) string { return bestText(best[v]) + " (" + v.name() + ")" }
		text := test + " is " + value(ranked[0])
		if len(ranked) > 1 {
			text = test + " lies between " + value(ranked[0]) + " and " + value(ranked[len(ranked)-1])
		}
		if missing := len(s.variants) - len(ranked); missing > 0 {
			text += ", and has no value in " + count(missing, "variant")
		}
		if !s.comparesStepsizes() {
			return capitalized(s.end()) + ", " + text + ".", neutral
		}
		return fmt.Sprintf("%s, the stepsize with the least %s %s. At those stepsizes %s.",
			capitalized(s.end()), test, s.byValue(stepsizes), text), neutral
	}
	if s.comparesStepsizes() {
		return capitalized(noBestStepsize) + ".", undecided
	}
	return "The tests end at the values below.", neutral
}

func (s sweep) comparesStepsizes() bool {
	return slices.ContainsFunc(s.variants, func(v *variant) bool { return len(v.alphas) > 1 })
}

// byValue writes "is 2^-4 in 3 of 4 variants and 2^-5 for steps=100", unless there are many values.
func (s sweep) byValue(values groups) string {
	const most = 3
	if len(values.texts) > most {
		return "depends on the variant"
	}
	return "is " + list(collect(values.texts, func(value string) string {
		if names := values.items[value]; len(names) > 1 {
			return value + " in " + outOf(len(names), len(s.variants), "variant")
		}
		return value + " for " + values.items[value][0]
	}))
}

// A column gives some cells of each variant's row.
type column struct {
	header []string
	cells  func(*variant) []string
}

func (s sweep) keyCells(v *variant) []string {
	return collect(s.keys, func(key string) string { return sweptText(v.problem.Swept[key]) })
}

// overview has a row for each variant.
func (s sweep) overview() section {
	out := section{title: "Sweep over " + list(s.keys), figures: s.figures}
	columns := []column{{s.keys, s.keyCells}}
	if s.fixedLength() {
		out.intro = "Each variant is an experiment of its own, with one length for all its stepsizes. " + errorMeanings
		columns = append(columns, collect(errorTests, s.budgetColumn)...)
	} else {
		out.intro = "Each variant is an experiment of its own. The order is the SDE's, with its 95% interval where it was " +
			"simulated, and the verdict counts the tests that reach it. The floor is the recursion's at the smallest stepsize " +
			"where it was measured. For feature maps it gives way to msve, the mean squared error of the values: " +
			"what is left at θ*, and what the noise is predicted to add."
		columns = append(columns, s.verdictColumn(), s.floorColumn())
	}
	out.table.rows = make([][]string, len(s.variants))
	for _, c := range columns {
		out.table.header = append(out.table.header, c.header...)
		for i, v := range s.variants {
			out.table.rows[i] = append(out.table.rows[i], c.cells(v)...)
		}
	}
	return out
}

func (s sweep) budgetColumn(test string) column {
	several := s.comparesStepsizes()
	header := []string{"", test}
	if several {
		header = []string{"best α", "its " + test}
	}
	return column{header, func(v *variant) []string {
		r, ok := v.ranking(test)
		switch {
		case !ok && slices.Contains(v.tests, test) && len(v.diverged(td)) > 0:
			return []string{"", "diverged"}
		case !ok:
			return []string{"", ""}
		case several:
			return []string{v.stepsize(r.best().Alpha), bestText(r.best())}
		}
		return []string{"", bestText(r.best())}
	}}
}

func (s sweep) verdictColumn() column {
	common := s.commonTest(paperOrder)
	return column{[]string{"verdict", "order on " + cmp.Or(common, "a test"), "ruled out"}, func(v *variant) []string {
		all := v.judgements[sde]
		verdict := overall(all)
		if verdict != "" {
			verdict += fmt.Sprintf(" %d/%d", len(withVerdict(all, verdict)), len(all))
		}
		if len(v.models()) == 0 {
			verdict = "no models"
		}
		rivals := where(v.models(), func(model *string) bool { return isRival(*model) })
		ruledOut := strings.Join(where(rivals, func(rival *string) bool { return len(v.refutations(*rival)) > 0 }), " ")
		if len(rivals) > 0 {
			ruledOut = cmp.Or(ruledOut, "none")
		}
		return []string{verdict, v.orderText(v.leadTest(common, paperOrder)), ruledOut}
	}}
}

func (v *variant) orderText(test string) string {
	if r := v.rate(sde, test, tables.Simulated); r.Order != nil && r.Low != nil && r.High != nil {
		return order(r.Order) + " ± " + order(new(max(*r.High-*r.Order, *r.Order-*r.Low)))
	}
	if r := v.rate(sde, test, tables.Exact); r.Order != nil {
		return order(r.Order) + " exact"
	}
	return ""
}

func (s sweep) floorColumn() column {
	// The floor of θ does not compare across feature maps; the errors of the values do.
	if slices.ContainsFunc(s.keys, func(key string) bool { return strings.HasPrefix(key, "problem.features") }) {
		return column{[]string{"msve at θ*", "its floor/α"}, func(v *variant) []string {
			return []string{number(approximationError(v.problem)), number(v.problem.ValueFloorPerAlpha)}
		}}
	}
	return column{[]string{"floor/α", "predicted"}, func(v *variant) []string {
		r, ok := v.leadFloor()
		if !ok || !v.hasFloor() {
			return []string{"", ""}
		}
		r = perAlpha(r)
		text := floorText(r)
		if r.MSE == nil && r.Exact != nil {
			text = number(r.Exact) + " exact"
		}
		return []string{text, number(v.problem.FloorPerAlpha)}
	}}
}

// commonTest returns a test of the expected order that all the variants with a model have, if any.
func (s sweep) commonTest(expected float64) string {
	judged := s.those(func(v *variant) bool { return len(v.models()) > 0 })
	if len(judged) == 0 {
		return ""
	}
	for _, test := range judged[0].tests {
		if !slices.ContainsFunc(judged, func(v *variant) bool { return v.expected(test) != expected }) {
			return test
		}
	}
	return ""
}

// leadTest returns the common test or, if there is none, the variant's first of the expected order.
func (v *variant) leadTest(common string, expected float64) string {
	return cmp.Or(common, cmp.Or(where(v.tests, func(test *string) bool { return v.expected(*test) == expected })...))
}

// finalSection gives every test under every process, at one stepsize of each variant.
func (s sweep) finalSection() section {
	if !s.fixedLength() || len(s.those((*variant).onlyErrorsOfTD)) == len(s.variants) {
		return section{}
	}
	out := section{title: "Every test " + s.end(), table: grid{header: slices.Concat(s.keys, []string{"α", "test"}, processes)}}
	out.notes = []string{"A value is exact, or else simulated and given with its 95% interval."}
	for _, v := range s.variants {
		alpha := v.showcase()
		for _, test := range v.tests {
			values := collect(processes, func(process string) string {
				m := v.final(curveKey{alpha, process, test})
				return cmp.Or(number(m.Exact), simulatedText(m))
			})
			if cmp.Or(values...) != "" {
				out.table.add(slices.Concat(s.keyCells(v), []string{v.stepsize(alpha), test}, values)...)
			}
		}
	}
	if len(s.those(func(v *variant) bool { return len(v.distances) > 0 })) > 0 {
		out.notes = append(out.notes, lawCells)
	}
	return out
}

func (s sweep) checkSection() section {
	out := section{title: "Checks"}
	if passed := s.those((*variant).checkPassed); len(passed) > 0 {
		share := outOf(len(passed), len(s.variants), "variant")
		out.notes = []string{"Simulation and exact agree in " + share + ", on " + compared(passed...) + "." + leftOut(passed...)}
	}
	out.notes = append(out.notes, s.lines((*variant).sweepNotes)...)
	return out
}

// sweepNotes returns what a variant's row in the overview leaves unsaid.
func (v *variant) sweepNotes() []string {
	notes := append(v.cautions(), v.divergence()...)
	if !v.checkPassed() {
		notes = append(notes, uncapitalized(v.selfCheck()))
	}
	for _, j := range v.judgements[sde] {
		switch j.verdict {
		case unresolved:
			notes = append(notes, strings.TrimSuffix(j.test+" is unresolved; "+j.remedy(), "; "))
		case inconsistent:
			notes = append(notes, fmt.Sprintf("on %s the SDE has order %s, where %s is expected", j.test, j.evidence(), wholeOrder(j.expected)))
		}
	}
	for _, r := range v.rankings() {
		notes = append(notes, collect(v.caveats(r), func(caveat string) string { return "for " + r.test + ", " + caveat })...)
	}
	return notes
}
