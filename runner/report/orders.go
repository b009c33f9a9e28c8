package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tdsde/tdsde/runner/tables"
)

// judgement is what simulation and exact calculation say of one model on one
// test. A source that was not used is the zero Rate.
type judgement struct {
	test             string
	expected         float64
	simulated, exact tables.Rate
	// verdict is inconsistent if either source says so, as for --check.
	verdict string
}

func (v *variant) judge(model string) []judgement {
	var all []judgement
	for _, test := range v.tests {
		simulated, exact := v.rate(model, test, tables.Simulated), v.rate(model, test, tables.Exact)
		if simulated.Test == "" && exact.Test == "" {
			continue
		}
		j := judgement{test, cmp.Or(simulated.Expected, exact.Expected), simulated, exact, unresolved}
		rows := v.weakErrors(model, test)
		hasSimulated := simulated.Order != nil || slices.ContainsFunc(rows, func(r tables.WeakError) bool { return r.Error != nil })
		hasExact := exact.Order != nil || slices.ContainsFunc(rows, func(r tables.WeakError) bool { return r.Exact != nil })
		if hasExact && !hasSimulated {
			j.simulated = tables.Rate{}
		} else if hasSimulated && !hasExact {
			j.exact = tables.Rate{}
		}
		for _, verdict := range []string{consistent, vanishing, inconsistent} {
			if len(j.sources(verdict)) > 0 {
				j.verdict = verdict
			}
		}
		all = append(all, j)
	}
	return all
}

// sources returns the rates that reach a verdict, the simulated one first.
func (j judgement) sources(verdict string) []tables.Rate {
	return where([]tables.Rate{j.simulated, j.exact}, func(r *tables.Rate) bool { return r.Verdict == verdict })
}

// evidence writes "1.01 simulated, 1.00 exact" for the sources behind the verdict.
func (j judgement) evidence() string {
	return strings.Join(collect(j.sources(j.verdict), func(r tables.Rate) string { return order(r.Order) + " " + r.Source }), ", ")
}

// remedy is what would settle an unresolved judgement.
func (j judgement) remedy() string { return cmp.Or(j.exact.Note, j.simulated.Note) }

func withVerdict(all []judgement, verdict string) []judgement {
	return where(all, func(j *judgement) bool { return j.verdict == verdict })
}

func testNames(all []judgement) string {
	return list(collect(all, func(j judgement) string { return j.test }))
}

// overall is the verdict on a model over all its tests, and "" if it has none.
func overall(all []judgement) string {
	for _, verdict := range []string{inconsistent, consistent, unresolved, vanishing} {
		if len(withVerdict(all, verdict)) > 0 {
			return verdict
		}
	}
	return ""
}

func (v *variant) orderHeadline() (string, tone) {
	all := v.judge(sde)
	verdict := overall(all)
	found := withVerdict(all, verdict)
	switch verdict {
	case inconsistent:
		text := "The SDE falls short of the claimed weak order on " + testNames(found)
		if disputed := where(found, func(j *judgement) bool { return len(j.sources(consistent)) > 0 }); len(disputed) > 0 {
			text += ", though simulation and exact values give opposite verdicts on " + testNames(disputed)
		}
		return text + ".", disagrees
	case consistent:
		return "The SDE has the claimed weak order on " + outOf(len(found), len(all), "test") + basis(found) + others(all) + ".", agrees
	case unresolved:
		return "The SDE's weak order is unresolved: this run neither confirms nor refutes it.", undecided
	case vanishing:
		return "The SDE's weak error is exactly zero on every test, so there is no order to fit.", agrees
	}
	if len(v.models()) == 0 {
		return "TD ran alone, with no model to compare it with, so no weak order was measured.", neutral
	}
	return "The paper's SDE was not among the models, so its weak order was not measured.", neutral
}

// basis says how far consistent verdicts rest on simulation.
func basis(found []judgement) string {
	simulated := len(where(found, func(j *judgement) bool { return j.simulated.Verdict == consistent }))
	exact := len(where(found, func(j *judgement) bool { return j.exact.Verdict == consistent }))
	switch {
	case simulated == 0:
		return ", by exact calculation"
	case exact == 0:
		return ", by simulation"
	case simulated == len(found) && exact == len(found):
		return ", by simulation and by exact calculation"
	}
	return fmt.Sprintf(" (%d by simulation, %d by exact calculation)", simulated, exact)
}

func others(all []judgement) string {
	var text string
	if found := withVerdict(all, vanishing); len(found) > 0 {
		text += "; its error is zero on " + testNames(found)
	}
	if found := withVerdict(all, unresolved); len(found) > 0 {
		text += "; it is unresolved on " + testNames(found)
	}
	return text
}

var orderHeader = []string{"claimed", "simulated", "95% interval", "verdict", "exact", "verdict"}

func (j judgement) cells() []string {
	interval := ""
	if j.simulated.Low != nil && j.simulated.High != nil {
		interval = order(j.simulated.Low) + " to " + order(j.simulated.High)
	}
	// A dash keeps the column, and so the name, of a source that gave no order.
	shown := func(r tables.Rate) string {
		if r.Verdict != "" && r.Order == nil {
			return "-"
		}
		return order(r.Order)
	}
	return []string{short(j.expected), shown(j.simulated), interval, j.simulated.Verdict, shown(j.exact), j.exact.Verdict}
}

func (v *variant) orderSection() section {
	if len(v.models()) == 0 {
		return section{}
	}
	s := section{
		title: "Weak order of the SDE (" + v.stepsizeRange() + ")",
		intro: "The weak error of a test function is the largest gap, over time, between its mean under TD and " +
			"its mean under a model. If that error shrinks like αᵖ with the stepsize α, the weak order is p. " +
			"The paper's Theorem 3.3 is an upper bound, so a higher order agrees with it. A verdict is consistent " +
			"when the order's 95% interval lies above the claimed order less 0.25, and inconsistent when it lies " +
			"below that at stepsizes small enough to judge.",
		table:   grid{header: append([]string{"test"}, orderHeader...)},
		figures: func() []figure { return []figure{v.weakErrorFigure(), v.gapFigure()} },
		details: []detail{{"Weak errors at each stepsize", v.weakErrorGrid()}},
	}
	var remedies groups
	for _, j := range v.judge(sde) {
		s.table.add(append([]string{j.test}, j.cells()...)...)
		if j.verdict == vanishing {
			continue
		}
		open := slices.Concat(j.sources(unresolved), j.sources(inconsistent))
		for _, r := range open {
			if len(open) > 1 && open[0].Note != open[1].Note {
				remedies.add(r.Note, j.test+" ("+r.Source+")")
			} else {
				remedies.add(r.Note, j.test)
			}
		}
	}
	s.notes = remedies.lines()
	return s
}

func (v *variant) weakErrorGrid() grid {
	g := grid{header: []string{"test", "α", "simulated", "95% interval", "exact", "predicted", "note"}}
	for _, test := range v.tests {
		for _, r := range slices.Backward(v.weakErrors(sde, test)) {
			interval := ""
			if r.Low != nil && r.High != nil {
				interval = number(r.Low) + " to " + number(r.High)
			}
			g.add(test, stepsize(r.Alpha), number(r.Error), interval, number(r.Exact), number(r.Predicted), r.Note)
		}
	}
	return g
}
