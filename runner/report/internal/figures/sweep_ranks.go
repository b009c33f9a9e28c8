package figures

import (
	"cmp"
	"math"
	"slices"

	"github.com/tdsde/tdsde/runner/internal/lists"
	"github.com/tdsde/tdsde/runner/internal/ranking"
	"github.com/tdsde/tdsde/runner/report/internal/chart"
	"github.com/tdsde/tdsde/runner/report/internal/notation"
	"github.com/tdsde/tdsde/runner/report/internal/view"
	"github.com/tdsde/tdsde/runner/report/internal/words"
	"github.com/tdsde/tdsde/runner/tables"
)

// The figures in this file draw the rows of a ranking, in which the seeds are already pooled.

// sensitivityFigure plots some tests against the stepsize, with a curve for each setting and a panel for each group.
func sensitivityFigure(s view.Sweep, name string, tests []string) chart.Figure {
	if !s.ComparesStepsizes() || s.Groups == nil || len(tests) == 0 {
		return chart.Figure{}
	}
	o := newOverlay(s, s.ComparedKeys())
	groups := s.ComparedGroups()
	tests, remark := some(tests, mainPanels/len(groups), "test")
	var panels []chart.Panel
	for _, test := range tests {
		ranks := s.RanksBy(test)
		for _, group := range groups {
			p := newPanel(groupTitle(s, group, test, s.End()), gridAxis(stepsizeAxis(o.first).Label, s.Stepsizes()))
			for i, setting := range o.settings {
				if members := s.InGroupOf(group[0], setting); members != nil {
					p.add(o.style(i, view.TD), rankData(ranks[members[0]].ByStepsize(), stepsizeOf))
				}
			}
			p.Y = errorAxis(test, 0, p.Series, group...)
			if !p.Y.Log && len(o.settings) > 1 { // so that their minima can be told apart
				p.Y.Ceiling = min(p.Y.Ceiling, 2*highestMinimum(p.Series))
			}
			panels = append(panels, p.Panel)
		}
	}
	f := o.figure(name, "The error "+s.End()+", against the stepsize."+errorCaption, panels)
	return noted(f, remark, groupsLeftOut(s))
}

// highestMinimum returns the least value of the series whose least is largest.
func highestMinimum(all []chart.Series) (highest float64) {
	for _, alike := range lists.GroupBy(all, func(s chart.Series) string { return s.Label }) {
		if low, _, _ := valueRange(alike); !math.IsInf(low, 1) {
			highest = max(highest, low)
		}
	}
	return highest
}

func groupsLeftOut(s view.Sweep) []string {
	_, remark := some(lists.GroupBy(s.Variants, s.GroupName), len(s.ComparedGroups()), "group")
	return remark
}

// groupTitle says which question a panel answers. With only one, it is the title given.
func groupTitle(s view.Sweep, group []*view.Variant, test, title string) string {
	title = cmp.Or(settingName(group[0], s.VariedGroupKeys()), title)
	problems := lists.Map(group, func(v *view.Variant) tables.Problem { return v.Problem })
	if obstacles := ranking.FindChanges(problems, ranking.IsSettingKey).Obstacles(test); len(obstacles) > 0 {
		return words.Join(", ", title, "each for its own "+obstacles[0].Own())
	}
	return title
}

func stepsizeOf(row tables.Rank) float64 { return row.Alpha }

// rankData returns the data of one curve, which counts as exact only if all its values are.
func rankData(rows []tables.Rank, x func(tables.Rank) float64) []datum {
	isSimulated := func(row tables.Rank) bool { return row.Mean != nil && !view.IsExact(row) }
	anySimulated := slices.ContainsFunc(rows, isSimulated)
	return lists.Map(rows, func(row tables.Rank) datum {
		if !anySimulated {
			return exactly(x(row), row.Mean)
		}
		return datum{estimated(x(row), row.Mean, nil, row.Low, row.High), nil}
	})
}

// errorMeasures returns the panels against a swept key, for a sweep of fixed length:
// each error at the end and, where there is a choice, the stepsize that gives the least.
func errorMeasures(s view.Sweep, key string) (all []measure) {
	for _, test := range s.RankedTests() {
		ranks := s.RanksBy(test)
		add := func(label, title string, of func(best tables.Rank) datum) {
			read := func(v *view.Variant) datum {
				if rows := ranks[v]; rows.Best() != nil || len(rows) == 1 {
					return of(rows[0])
				}
				return exactly(0, nil)
			}
			all = append(all, measure{label: label, title: title, quantities: []quantity{{recursionStyle(s), read}}})
		}
		value := func(best tables.Rank) datum { return rankData([]tables.Rank{best}, stepsizeOf)[0] }
		name := notation.Mean(test)
		switch {
		case s.InvitesFalseRanking(test, key):
		case s.ComparesStepsizes():
			add(name, s.Qualified("at the best α", test), value)
		default:
			add(name, s.Qualified(atStepsizes(s.Stepsizes()), test), value)
		}
		if s.ComparesStepsizes() {
			add("best α", "by "+name, bestStepsize)
			all[len(all)-1].isStepsize = true
		}
	}
	return all
}

// bestStepsize is exact if the error that chose it is.
func bestStepsize(best tables.Rank) datum {
	if view.IsExact(best) {
		return exactly(0, &best.Alpha)
	}
	return datum{point(0, &best.Alpha), nil}
}
