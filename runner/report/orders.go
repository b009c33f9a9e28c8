package report

import (
	"slices"
	"strings"

	"github.com/tdsde/tdsde/estimators"
	"github.com/tdsde/tdsde/runner/tables"
)

var orderHeader = []string{"needs", "simulated (95%)", "fit on α", "verdict", "exact", "fit on α", "verdict"}

// orderCells gives each source's own stepsizes, since the two are often fitted on different ones.
func (v *variant) orderCells(j judgement) []string {
	cells := []string{j.needed()}
	for _, r := range []tables.Rate{j.simulated, j.exact} {
		text := orderText(r)
		if r.Verdict != "" && text == "" { // a dash keeps the column, and so the name of the source
			text = "-"
		}
		cells = append(cells, text, strings.Replace(v.fitted(r), " to ", "…", 1), r.Verdict)
	}
	return cells
}

// orderText writes an order, with the interval that decides a simulated one's verdict.
func orderText(r tables.Rate) string {
	if r.Source == tables.Exact || r.Order == nil || r.Low == nil || r.High == nil {
		return order(r.Order)
	}
	return order(r.Order) + " (" + between(r.Low, r.High, order) + ")"
}

// fitted writes the range of the stepsizes on which some orders were fitted, or "" if there are none.
func (v *variant) fitted(rates ...tables.Rate) string {
	var ends []float64
	for _, r := range where(rates, func(r *tables.Rate) bool { return r.AlphaMin != nil && r.AlphaMax != nil }) {
		ends = append(ends, *r.AlphaMin, *r.AlphaMax)
	}
	if len(ends) == 0 {
		return ""
	}
	return v.stepsize(slices.Max(ends)) + " to " + v.stepsize(slices.Min(ends))
}

func (v *variant) orderSection() section {
	s := section{
		title: "Weak order of the SDE (" + v.stepsizeRange() + ")",
		intro: "The weak error of a test function is the largest gap, over time, between its mean under the recursion and " +
			"its mean under a model. If that error shrinks like αᵖ with the stepsize α, the weak order is p. The paper's " +
			"Theorem 3.3 claims order 1, as an upper bound, so a higher order agrees with it. Order 2 on a variance and " +
			"order ½ on a law are this program's own tests. A test needs the expected order less " +
			short(estimators.Slack) + ", since terms of higher order bend a slope on a finite grid. A verdict is " +
			"consistent when the order's 95% interval lies above that, and inconsistent when it lies below at " +
			"stepsizes small enough for the slope to have settled.",
		table:   grid{header: append([]string{"test"}, orderHeader...)},
		figures: func() []figure { return []figure{v.weakErrorFigure(), v.gapFigure()} },
		details: []detail{{"Weak errors at each stepsize", v.weakErrorGrid()}},
	}
	var remedies groups
	for _, j := range v.judgements[sde] {
		s.table.add(append([]string{j.test}, v.orderCells(j)...)...)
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
			g.add(test, v.stepsize(r.Alpha), number(r.Error), between(r.Low, r.High, number), number(r.Exact), number(r.Predicted), r.Note)
		}
	}
	return g
}
