package sections

import (
	"slices"
	"strings"

	"github.com/tdsde/tdsde/runner/internal/lists"
	"github.com/tdsde/tdsde/runner/internal/ranking"
	"github.com/tdsde/tdsde/runner/report/internal/document"
	"github.com/tdsde/tdsde/runner/report/internal/view"
	"github.com/tdsde/tdsde/runner/report/internal/words"
	"github.com/tdsde/tdsde/runner/tables"
)

const nothingToRankBy = "nothing is named best, since no test is an error; name a test with rank_by"

// A stepsizeWriter writes α as the rest of the document does.
type stepsizeWriter func(alpha float64) string

// answer says which row of a ranking is best, and which are tied with it. It begins with the words end.
func answer(end string, r view.Ranking, stepsize stepsizeWriter) (string, document.Tone) {
	text, best := words.Capitalized(end)+", ", r.Best()
	switch {
	case len(r) == 0:
		return words.Sentences(text + nothingToRankBy), document.Undecided
	case best == nil:
		return text + "nothing is named best, since no value of " + r.Test() + " is exact or has an error bar.",
			document.Undecided
	}
	text += "the best by " + r.Test() + " is " + place([]tables.Rank{*best}, stepsize) + ", with " + rankValue(*best)
	if best.Problems > 1 {
		text += " over " + words.Count(best.Problems, "problem")
	}
	text += ". " + tiesWithBest(r, stepsize)
	if best.AtEdge && len(rowsOfSetting(r, best.Setting)) > 1 {
		text += " " + words.Sentences(edgeCaveat(*best, r))
	}
	lower := lists.Filter(r, func(row tables.Rank) bool { return lists.ValueOr(row.Mean, *best.Mean) < *best.Mean })
	if len(lower) > 0 {
		least := lists.SortedBy(lower, func(row tables.Rank) float64 { return *row.Mean })[:1]
		return text + " The mean is lower for " + place(least, stepsize) + ", but that has no error bar, " +
			"and so cannot be ranked.", document.Undecided
	}
	if best.Note != "" {
		return text + " " + words.Sentences(best.Note), document.Undecided
	}
	return text, document.Neutral
}

// place writes "algorithm=tdc at α = 2^-3 and 2^-4" for rows of one setting.
func place(rows []tables.Rank, stepsize stepsizeWriter) string {
	alphas := words.ListOf(rows, func(row tables.Rank) string { return stepsize(row.Alpha) })
	return words.Join(" at ", rows[0].Setting, "α = "+alphas)
}

func settingOf(row tables.Rank) string { return row.Setting }

func rowsOfSetting(r view.Ranking, setting string) []tables.Rank {
	return lists.Filter(r, func(row tables.Rank) bool { return row.Setting == setting })
}

// tiesWithBest names the first few settings that are tied, and counts the rest.
func tiesWithBest(r view.Ranking, stepsize stepsizeWriter) string {
	const named = 3
	ties := lists.GroupBy(lists.Filter(r[1:], func(row tables.Rank) bool { return row.Tied }), settingOf)
	switch {
	case len(ties) == 0 && slices.ContainsFunc(r, func(row tables.Rank) bool { return row.Mean == nil }):
		return "The others that were tried are worse, or have no value."
	case len(ties) == 0:
		return "The others that were tried are worse."
	}
	places := lists.Map(ties, func(rows []tables.Rank) string { return place(rows, stepsize) })
	if more := len(places) - named; more > 1 {
		places = append(places[:named], words.Count(more, "more setting"))
	}
	return "Tied with it: " + words.Join("; ", places...) + "."
}

// edgeCaveat is for a setting's best row, where its grid ends.
func edgeCaveat(best tables.Rank, r view.Ranking) string {
	if best.Alpha == view.Ranking(rowsOfSetting(r, best.Setting)).ByStepsize()[0].Alpha {
		return "the best is the smallest stepsize that was tried, so a smaller one may be better still"
	}
	return "the best is the largest stepsize that was tried, so a larger one may be better still"
}

// rankValue writes a row's value, and how it is known.
func rankValue(row tables.Rank) string {
	if view.IsExact(row) {
		return words.Number(row.Mean) + " exact"
	}
	return words.Estimate(row.Mean, nil, row.Low, row.High)
}

// sweepAnswer leads a sweep of fixed length.
func sweepAnswer(s view.Sweep) (string, document.Tone) {
	groups := lists.Filter(s.Groups, func(g view.Group) bool { return len(g.Ranking) > 1 })
	switch {
	case len(s.Groups) == 0 && s.ComparesStepsizes():
		return answer(s.End(), nil, s.Stepsize)
	case len(groups) == 0:
		return words.Capitalized(s.End()) + ", the tests have the values below.", document.Neutral
	case len(s.Groups) == 1:
		return answer(s.End(), groups[0].Ranking, s.Stepsize)
	}
	keys := words.List(s.VariedGroupKeys())
	text := "The sweep over " + keys + " makes " + words.Count(len(s.Groups), "group") + ", each ranked apart. " +
		words.Capitalized(s.End()) + ", the best by " + s.RankBy() + " " + bestOfEach(groups, s.Stepsize) + "."
	if note := groups[0].Ranking[0].Note; note != "" && groups[0].Best() != nil {
		return text + " " + words.Sentences(note), document.Undecided
	}
	return text, document.Neutral
}

// bestOfEach writes "is α = 2^-4 in 3 of 4 groups and α = 2^-5 for steps=100", unless there are many answers.
func bestOfEach(groups []view.Group, stepsize stepsizeWriter) string {
	const most = 3
	best := func(g view.Group) string {
		switch {
		case g.Best() == nil:
			return "unknown"
		case g.Ranking[1].Tied:
			return place(g.Ranking[:1], stepsize) + " (with ties)"
		}
		return place(g.Ranking[:1], stepsize)
	}
	byAnswer := lists.GroupBy(groups, best)
	if len(byAnswer) > most {
		return "depends on the group"
	}
	return "is " + words.ListOf(byAnswer, func(alike []view.Group) string {
		if len(alike) > 1 {
			return best(alike[0]) + " in " + words.OutOf(len(alike), len(groups), "group")
		}
		return best(alike[0]) + " for " + alike[0].Name
	})
}

// rankingSection has a row for each setting at its own best stepsize, the best of each group first.
func rankingSection(s view.Sweep) (out document.Section) {
	out.Name, out.Title = "ranking", "Each setting at its best stepsize"
	if !s.ComparesStepsizes() {
		out.Title = "Each setting"
	}
	out.Intro = "A setting is one choice of algorithm and parameters. Every stepsize has its row in ranking.parquet."
	keys := slices.Concat(s.GroupKeys, s.SettingKeys())
	tests := lists.Distinct(lists.Map(s.Groups, view.Group.Test))
	out.Table.Header = slices.Concat(keys, []string{"α", words.Join(" or ", tests...) + " (95%)", "vs best", "note"})
	out.Table.Keys = keys
	for _, g := range s.Groups {
		for _, setting := range g.Settings {
			row := setting.Ranking[0]
			alpha := s.Stepsize(row.Alpha)
			if row.Mean == nil && len(setting.Ranking) > 1 {
				alpha = ""
			}
			cells := append(setting.Variants[0].SweptTexts(keys), alpha, rankValue(row), aboveBest(row, g))
			out.Table.Add(append(cells, standing(setting, g))...)
		}
	}
	out.Notes = explainMarks(out.Table, rankingMarks)
	if s.ComparesStepsizes() && len(out.Table.Rows) > len(s.Groups) {
		out.Notes = append(out.Notes, "A stepsize between those tried may be better, and may reorder close settings.")
	}
	if len(s.Groups) > 0 && s.Groups[0].Ranking[0].Problems > 1 {
		out.Notes = append(out.Notes, "A value is the mean over the problems, and its interval is across them. "+
			"Ties are judged problem by problem, so rows whose intervals overlap need not be tied.")
	}
	if len(s.Groups) > 1 && !s.Compares(s.RankBy()) {
		out.Notes = append(out.Notes, s.WhyUnlike(s.RankBy()))
	}
	return out
}

// aboveBest writes how much larger an error is than the least of its group.
func aboveBest(row tables.Rank, g view.Group) string {
	if row.Rank == 1 || g.Best() == nil || !ranking.IsError(row.Test) {
		return ""
	}
	return excess(row.Mean, g.Best().Mean)
}

// The marks of a setting that may be the best, and of one whose best stepsize is at an end of its grid.
const (
	tied   = "tied"
	atEdge = "edge"
)

// standing says in a word or two how a setting's best row stands in its group, so that the table fits a paper.
func standing(setting view.RankedSetting, g view.Group) string {
	row, text := setting.Ranking[0], ""
	switch {
	case row.Mean == nil:
		return shortened(row.Note)
	case g.Best() == nil || len(g.Ranking) == 1:
	case row.Rank == 1:
		text = "best"
	case row.Tied:
		text = tied
	}
	if row.AtEdge && len(setting.Ranking) > 1 {
		text = words.Join(", ", text, atEdge)
	}
	return text
}

func shortened(note string) string {
	first, _, _ := strings.Cut(note, ";")
	return first
}

var rankingMarks = []mark{
	{tied, "the evidence does not show it to be worse than the best."},
	{atEdge, "no stepsize beyond this one was tried, and one of those may be better."},
	{tables.Exact, "the value is calculated, and so has no interval."},
	{"± ?", "there is no error bar, so the true mean may be far larger."},
}
