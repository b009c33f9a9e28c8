package sections

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/tdsde/tdsde/runner/report/internal/document"
	"github.com/tdsde/tdsde/runner/report/internal/figures"
	"github.com/tdsde/tdsde/runner/report/internal/lists"
	"github.com/tdsde/tdsde/runner/report/internal/view"
	"github.com/tdsde/tdsde/runner/report/internal/words"
	"github.com/tdsde/tdsde/runner/tables"
)

const (
	noBestStepsize = "no stepsize is named best: that takes sqerr, msve, mspbe, rms or the root of one among the " +
		"tests, with a last value that is exact or has an error bar"
	errorMeanings = "sqerr is the mean of ‖θ − θ*‖², msve the mean squared error of the values, mspbe the mean " +
		"squared projected Bellman error, and rms the root of the mean squared error over the states, on each path."
)

// bestStepsizeHeadline leads a run of fixed length.
func bestStepsizeHeadline(v *view.Variant) (string, document.Tone) {
	after := "After " + v.Length()
	if len(v.Alphas) == 1 {
		onlyValue := func(r view.Ranking) string { return r.Test + " is " + valueText(r.Rows[0]) }
		values := cmp.Or(words.ListOf(v.Rankings(), onlyValue), "the tests have the values below")
		return after + " at " + stepsizeRange(v) + ", " + values + ".", document.Neutral
	}
	bests := words.ListOf(v.DecidedRankings(), func(r view.Ranking) string {
		value := valueText(r.Best())
		if unranked := len(v.Alphas) - r.Trusted; unranked > 0 {
			value += fmt.Sprintf("; %d cannot be ranked", unranked)
		}
		isTied := func(m *tables.Moment) bool { return view.Tie(m, r.Best()) != "" }
		if slices.ContainsFunc(r.Rows[1:r.Trusted], isTied) {
			value += "; others may be as good"
		}
		return "α = " + v.Stepsize(r.Best().Alpha) + " for " + r.Test + " (" + value + ")"
	})
	if bests == "" {
		return after + ", " + noBestStepsize + ".", document.Undecided
	}
	return after + ", the best of " + words.Count(len(v.Alphas), "stepsize") + " is " + bests + ".", document.Neutral
}

// valueText writes view.Value, and how it is known.
func valueText(m *tables.Moment) string {
	if m.Exact == nil {
		return simulatedText(m)
	}
	return words.Number(m.Exact) + " exact"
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
		Title: "Errors of td after " + v.Length(),
		Intro: "A large stepsize forgets the starting point quickly but stays noisy; a small one is quiet but slow. " +
			errorMeanings,
		Table:   document.NewTable("α"),
		Figures: later(figures.BestStepsize, v),
	}
	var notes words.Notes
	for _, r := range rankings {
		s.Table.Header = append(s.Table.Header, r.Test+" (95%)", r.Test+", exact")
		for _, caveat := range caveats(v, r) {
			notes.Add(caveat, r.Test)
		}
	}
	s.Notes = notes.Write(words.Line)
	for _, alpha := range slices.Backward(v.Alphas) {
		row := []string{v.Stepsize(alpha)}
		for _, r := range rankings {
			m, _ := v.Final(alpha, view.TD, r.Test)
			row = append(row, simulatedText(m), words.ExactBeside(m.Exact, m.Stderr))
		}
		s.Table.Add(row...)
	}
	return s
}

// caveats says why the best stepsize of the grid may not be the best there is.
func caveats(v *view.Variant, r view.Ranking) []string {
	switch {
	case len(v.Alphas) == 1:
		return nil
	case r.Best() == nil:
		return []string{"no stepsize is named best, for lack of an error bar"}
	case r.Best().Alpha == v.Alphas[0]:
		return append(ties(v, r), "the best is the grid's smallest stepsize, so a smaller one may be better still")
	case r.Best().Alpha == lists.Last(v.Alphas):
		return append(ties(v, r), "the best is the grid's largest stepsize, so a larger one may be better still")
	}
	return ties(v, r)
}

// ties says of each stepsize that may be as good as the best why that is.
func ties(v *view.Variant, r view.Ranking) []string {
	var reasons words.Notes
	for _, m := range r.Rows[1:] {
		reasons.Add(view.Tie(m, r.Best()), v.Stepsize(m.Alpha))
	}
	for _, alpha := range v.Alphas {
		if m, _ := v.Final(alpha, view.TD, r.Test); isUnexplained(m) {
			reasons.Add("has no value; moments.parquet says why", v.Stepsize(alpha))
		}
	}
	return reasons.Write(func(reason string, alphas []string) string {
		if len(alphas) > 1 {
			return "each of α = " + words.List(alphas) + " " + reason
		}
		return "α = " + alphas[0] + " " + reason
	})
}
