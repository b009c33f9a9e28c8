package sections

import (
	"cmp"
	"slices"

	"github.com/tdsde/tdsde/runner/internal/lists"
	"github.com/tdsde/tdsde/runner/internal/ranking"
	"github.com/tdsde/tdsde/runner/report/internal/document"
	"github.com/tdsde/tdsde/runner/report/internal/figures"
	"github.com/tdsde/tdsde/runner/report/internal/view"
	"github.com/tdsde/tdsde/runner/report/internal/words"
	"github.com/tdsde/tdsde/runner/tables"
)

// bestStepsizeHeadline leads a run of fixed length.
func bestStepsizeHeadline(v *view.Variant) (string, document.Tone) {
	if len(v.Alphas) > 1 {
		ranks := v.Ranks // unless they pool several variants
		if v.Name() != "" {
			shown := lists.Filter(v.Tests, func(test string) bool { return test == ranks.Test() })
			ranks = v.AllRanks(cmp.Or(append(shown, ranking.ErrorsAmong(v.Tests)...)...))
		}
		return answer("after "+v.Length(), ranks, v.Stepsize)
	}
	onlyValue := func(r view.Ranking) string { return r.Test() + " is " + rankValue(r[0]) }
	values := cmp.Or(words.ListOf(v.Rankings(), onlyValue), "the tests have the values below")
	return "After " + v.Length() + " at " + stepsizeRange(v) + ", " + values + ".", document.Neutral
}

func simulatedText(m *tables.Moment) string {
	if view.HasDiverged(m) {
		return "diverged"
	}
	return words.Estimate(m.Mean, m.Stderr, m.Low, m.High)
}

// isUnexplained reports whether a value is missing for a reason that only its note gives.
func isUnexplained(m *tables.Moment) bool { return view.Value(m) == nil && !view.HasDiverged(m) }

// errorSection compares the stepsizes of a run of fixed length by TD's errors.
func errorSection(v *view.Variant) (s document.Section) {
	rankings := v.Rankings()
	if len(v.Alphas) < 2 || len(rankings) == 0 {
		return s
	}
	s = document.Section{
		Name:    "errors",
		Title:   "Errors of " + v.AlgorithmName() + " after " + v.Length(),
		Intro:   "A large stepsize forgets the starting point quickly but stays noisy. A small one is quiet but slow.",
		Table:   document.NewTable("α"),
		Figures: later(figures.Sensitivity, v),
	}
	for _, r := range rankings {
		s.Table.Header = append(s.Table.Header, r.Test()+" (95%)", r.Test()+", exact")
		if r.Test() != v.Ranks.Test() && r.Best() != nil {
			least := r.Test() + " is least at α = " + v.Stepsize(r.Best().Alpha)
			s.Notes = append(s.Notes, least+". "+tiesWithBest(r, v.Stepsize))
		}
	}
	s.Notes = append(s.Notes, unexplained(v)...)
	for _, alpha := range slices.Backward(v.Alphas) {
		row := []string{v.Stepsize(alpha)}
		for _, r := range rankings {
			m, _ := v.Final(alpha, view.TD, r.Test())
			row = append(row, simulatedText(m), words.ExactBeside(m.Exact, m.Stderr))
		}
		s.Table.Add(row...)
	}
	return s
}

// unexplained names the stepsizes at which a ranked test has no value, although no path diverged.
func unexplained(v *view.Variant) []string {
	var lacking words.Notes
	for _, r := range v.Rankings() {
		alphas := lists.Filter(v.Alphas, func(alpha float64) bool {
			m, _ := v.Final(alpha, view.TD, r.Test())
			return isUnexplained(m)
		})
		lacking.Add(largestFirst(v, alphas), r.Test())
	}
	return lacking.Write(func(alphas string, tests []string) string {
		return words.Line("no value at α = "+alphas+"; moments.parquet says why", tests)
	})
}
