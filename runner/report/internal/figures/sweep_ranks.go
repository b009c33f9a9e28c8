package figures

import (
	"cmp"
	"slices"

	"github.com/tdsde/tdsde/runner/internal/lists"
	"github.com/tdsde/tdsde/runner/internal/ranking"
	"github.com/tdsde/tdsde/runner/report/internal/chart"
	"github.com/tdsde/tdsde/runner/report/internal/notation"
	"github.com/tdsde/tdsde/runner/report/internal/view"
	"github.com/tdsde/tdsde/runner/tables"
)

// The figures in this file draw the rows of a ranking, in which the seeds are already pooled.

// sensitivityFigure plots some tests against the stepsize, with a curve for each setting and a panel for each group.
func sensitivityFigure(s view.Sweep, name string, tests []string) chart.Figure {
	if !s.ComparesStepsizes() || s.Groups == nil || len(tests) == 0 {
		return chart.Figure{}
	}
	o := newOverlay(s, varied(s, s.SettingKeys()))
	shown, remark := some(s.Groups, max(2, mainPanels/len(tests)), "group")
	var panels []chart.Panel
	for _, test := range tests {
		ranks := s.RanksBy(test)
		for _, g := range shown {
			inGroup := func(v *view.Variant) bool { return s.GroupName(v) == g.Name }
			p := newPanel(groupTitle(s, g, test), gridAxis(stepsizeAxis(o.first).Label, s.Stepsizes()))
			var drawn []*view.Variant
			for i, setting := range o.settings {
				if members := lists.Filter(setting, inGroup); members != nil {
					p.add(o.style(i, view.TD), rankData(ranks[members[0]].ByStepsize(), stepsizeOf))
					drawn = append(drawn, members...)
				}
			}
			p.Y = errorAxis(test, 0, p.Series, drawn...)
			panels = append(panels, p.Panel)
		}
	}
	f := o.figure(name, "The error "+s.End()+", against the stepsize."+errorCaption, panels)
	f.Notes = append(f.Notes, remark...)
	return f
}

// varied returns those of the keys that take several values.
func varied(s view.Sweep, keys []string) []string {
	return lists.Filter(s.VariedKeys(""), func(key string) bool { return slices.Contains(keys, key) })
}

// groupTitle says which question a panel answers.
func groupTitle(s view.Sweep, g view.Group, test string) string {
	title := settingName(g.Settings[0].Variants[0], varied(s, s.GroupKeys))
	if ranking.FindChanges(problemsOf(g), ranking.IsSettingKey).Caveat(test) != "" {
		return s.Qualified(title, test)
	}
	return cmp.Or(title, s.End())
}

func problemsOf(g view.Group) []tables.Problem {
	return lists.Map(g.Settings, func(setting view.RankedSetting) tables.Problem { return setting.Variants[0].Problem })
}

func stepsizeOf(row tables.Rank) float64 { return row.Alpha }

func isExact(row tables.Rank) bool { return row.Low != nil && *row.Low == *row.High }

// rankData returns the data of one curve, which counts as exact only if all its values are.
func rankData(rows []tables.Rank, x func(tables.Rank) float64) []datum {
	isSimulated := func(row tables.Rank) bool { return row.Mean != nil && !isExact(row) }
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
		}
	}
	return all
}

// bestStepsize is exact if the error that chose it is.
func bestStepsize(best tables.Rank) datum {
	if isExact(best) {
		return exactly(0, &best.Alpha)
	}
	return datum{point(0, &best.Alpha), nil}
}
