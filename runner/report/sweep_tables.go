package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tdsde/tdsde/runner/tables"
)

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
		columns = append(columns, collect(s.errors, s.budgetColumn)...)
	} else {
		out.intro = "Each variant is an experiment of its own. The order is the SDE's: the one that gave the verdict " +
			"beside it, exact or with its 95% interval. The other tests have their worst verdict, and how many got it."
		floor, note := s.floorColumn()
		columns, out.notes = append(columns, s.verdictColumn(), floor), note
	}
	out.table.rows = make([][]string, len(s.variants))
	for _, c := range columns {
		out.table.header = append(out.table.header, c.header...)
		for i, v := range s.variants {
			out.table.rows[i] = append(out.table.rows[i], c.cells(v)...)
		}
	}
	if len(columns) == 1 { // the names of the variants, and nothing about them
		out.table = grid{}
	}
	return out
}

func (s sweep) verdictColumn() column {
	common := s.commonTest(paperOrder)
	header := []string{"order on " + common, "verdict", "other tests", "ruled out"}
	if common == "" {
		header[0] = "order"
	}
	return column{header, func(v *variant) []string {
		if len(v.models()) == 0 {
			return []string{"", "no models", "", ""}
		}
		all := v.judgements[sde]
		test := v.leadTest(common, paperOrder)
		if test == "" && len(all) > 0 {
			test = all[0].test
		}
		lead := cmp.Or(where(all, func(j *judgement) bool { return j.test == test })...)
		text := orderText(lead.decisive())
		if lead.decisive().Source == tables.Exact {
			text += " exact"
		}
		if common == "" && lead.test != "" {
			text = strings.TrimSpace(text + " on " + test)
		}
		others := where(all, func(j *judgement) bool { return j.test != test })
		return []string{text, lead.verdict, worstOf(others), v.ruledOut()}
	}}
}

// worstOf writes "unresolved 1/2": the worst of the verdicts, and how many tests got it.
func worstOf(all []judgement) string {
	for _, verdict := range []string{inconsistent, unresolved, consistent, vanishing} {
		if n := len(withVerdict(all, verdict)); n > 0 {
			return fmt.Sprintf("%s %d/%d", verdict, n, len(all))
		}
	}
	return ""
}

// ruledOut names the rivals that are, and is empty if the variant has no rival.
func (v *variant) ruledOut() string {
	rivals := where(v.models(), func(model *string) bool { return isRival(*model) })
	if len(rivals) == 0 {
		return ""
	}
	refuted := where(rivals, func(rival *string) bool { return len(v.refutations(*rival)) > 0 })
	return cmp.Or(strings.Join(refuted, " "), "none")
}

// floorColumn gives the floor of θ, or that of the values where only those compare, and what a reader must know of it.
func (s sweep) floorColumn() (_ column, notes []string) {
	last := ofLastIterate(s.variants...)
	if s.compares("msve") && !s.compares("sqerr") {
		valueFloor := func(v *variant) string {
			if !v.hasFloor() {
				return ""
			}
			return number(v.problem.ValueFloorPerAlpha)
		}
		if cmp.Or(collect(s.variants, valueFloor)...) != "" {
			notes = []string{"Each variant has its own θ*, so the floor" + last + " is given for msve, the mean " +
				"squared error of the values. It is what the noise is predicted to add to the error at θ*."}
		}
		return column{[]string{"msve at θ*", "its floor/α"}, func(v *variant) []string {
			return []string{number(approximationError(v.problem)), valueFloor(v)}
		}}, notes
	}
	chosen := chooseFloors(s.variants...)
	if len(chosen) > 0 {
		note := "The floor is the long-run E‖θ − θ*‖²" + last + ", and its prediction is the limit as α falls."
		if !s.compares("sqerr") {
			note += " Each is for its own problem, so it compares only with its prediction."
		}
		notes = []string{note}
	}
	return column{[]string{"α", "floor/α", "predicted"}, func(v *variant) []string {
		alpha, ok := chosen[v]
		if !v.hasFloor() || len(v.Floors) == 0 {
			return []string{"", "", ""}
		} else if !ok {
			return []string{"", "", number(v.problem.FloorPerAlpha)}
		}
		r := perAlpha(v.floor(td, alpha))
		text := floorText(r)
		if r.Stderr == nil && r.Exact != nil {
			text = number(r.Exact) + " exact"
		}
		return []string{v.stepsize(alpha), text, number(v.problem.FloorPerAlpha)}
	}}, notes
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

func (s sweep) checkSection() section {
	out := section{title: "Checks"}
	if passed := s.those((*variant).checkPassed); len(passed) > 0 {
		checked := len(passed) + len(s.those((*variant).checkFailed))
		share, rest := outOf(len(passed), checked, "variant"), ""
		if unchecked := len(s.variants) - checked; unchecked > 0 {
			share += " that could be checked"
			rest = " " + capitalized(count(unchecked, "other variant")) + " could not be."
		}
		out.notes = []string{"Simulation and exact agree in " + share + ", on " + compared(passed...) + "." +
			rest + leftOut(passed...)}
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
			notes = append(notes, "on "+j.test+" the SDE has "+j.shortfall())
		}
	}
	for _, r := range v.rankings() {
		notes = append(notes, collect(v.caveats(r), func(caveat string) string { return "for " + r.test + ", " + caveat })...)
	}
	return notes
}
