package report

import (
	"slices"

	"github.com/tdsde/tdsde/runner/tables"
)

var orderHeader = []string{"expected", "simulated", "95% interval", "verdict", "exact", "verdict"}

func (j judgement) cells() []string {
	// A dash keeps the column, and so the name, of a source that gave no order.
	shown := func(r tables.Rate) string {
		if r.Verdict != "" && r.Order == nil {
			return "-"
		}
		return order(r.Order)
	}
	return []string{
		wholeOrder(j.expected), shown(j.simulated), between(j.simulated.Low, j.simulated.High, order), j.simulated.Verdict,
		shown(j.exact), j.exact.Verdict,
	}
}

func (v *variant) orderSection() section {
	s := section{
		title: "Weak order of the SDE (" + v.stepsizeRange() + ")",
		intro: "The weak error of a test function is the largest gap, over time, between its mean under the recursion and " +
			"its mean under a model. If that error shrinks like αᵖ with the stepsize α, the weak order is p. The paper's " +
			"Theorem 3.3 claims order 1, as an upper bound, so a higher order agrees with it. Order 2 on a variance and " +
			"order ½ on a law are this program's own tests. A verdict is consistent when the order's 95% interval lies " +
			"above the expected order less 0.25, and inconsistent when it lies below that at stepsizes small enough " +
			"for the slope to have settled.",
		table:   grid{header: append([]string{"test"}, orderHeader...)},
		figures: func() []figure { return []figure{v.weakErrorFigure(), v.gapFigure()} },
		details: []detail{{"Weak errors at each stepsize", v.weakErrorGrid()}},
	}
	var remedies groups
	for _, j := range v.judgements[sde] {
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
			g.add(test, v.stepsize(r.Alpha), number(r.Error), between(r.Low, r.High, number), number(r.Exact), number(r.Predicted), r.Note)
		}
	}
	return g
}
