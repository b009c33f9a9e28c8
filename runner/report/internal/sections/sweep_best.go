package sections

import (
	"fmt"

	"github.com/tdsde/tdsde/runner/report/internal/document"
	"github.com/tdsde/tdsde/runner/report/internal/lists"
	"github.com/tdsde/tdsde/runner/report/internal/view"
	"github.com/tdsde/tdsde/runner/report/internal/words"
	"github.com/tdsde/tdsde/runner/tables"
)

// A winner is a variant with its least error.
type winner struct {
	*view.Variant
	best *tables.Moment
}

func (w winner) stepsize() string { return w.Stepsize(w.best.Alpha) }

// String writes "0.1250 exact (steps=100)".
func (w winner) String() string { return valueText(w.best) + " (" + w.Name() + ")" }

// bestStepsizesHeadline leads a sweep of fixed length.
func bestStepsizesHeadline(s view.Sweep) (string, document.Tone) {
	test := s.LeadError()
	switch {
	case test == "" && s.ComparesStepsizes():
		return words.Capitalized(noBestStepsize) + ".", document.Undecided
	case test == "":
		return "The tests end at the values below.", document.Neutral
	}
	var ranked []winner
	var unranked []*view.Variant
	for _, v := range s.Variants {
		if best := v.Best(test); best != nil {
			ranked = append(ranked, winner{v, best})
		} else {
			unranked = append(unranked, v)
		}
	}
	byStepsize := lists.GroupBy(ranked, winner.stepsize)
	text := words.Capitalized(s.End())
	switch {
	case s.ComparesStepsizes():
		text += ", the stepsize with the least " + test + " " + whichStepsizes(byStepsize, len(ranked)) + "."
		if s.Compares(test) {
			text += " At those stepsizes " + extremes(ranked, test) + "."
		}
	case !s.Compares(test):
		text += ", " + test + " has the values below."
	case len(byStepsize) > 1:
		text += ", at each variant's own stepsize, " + extremes(ranked, test) + "."
	default:
		text += " at α = " + ranked[0].stepsize() + ", " + extremes(ranked, test) + "."
	}
	if len(unranked) > 0 {
		text += " That leaves out " + names(unranked) + ", for want of an exact " + test + " or one with an error bar."
	}
	if !s.Compares(test) {
		text += " " + s.WhyUnlike(test)
	}
	return text, document.Neutral
}

// whichStepsizes writes "is 2^-4 in 3 of 4 variants and 2^-5 for steps=100", unless there are many.
func whichStepsizes(byStepsize [][]winner, variants int) string {
	const most = 3
	if len(byStepsize) > most {
		return "depends on the variant"
	}
	return "is " + words.ListOf(byStepsize, func(alike []winner) string {
		if len(alike) > 1 {
			return alike[0].stepsize() + " in " + words.OutOf(len(alike), variants, "variant")
		}
		return alike[0].stepsize() + " for " + alike[0].Name()
	})
}

// extremes gives the least and the largest of the variants' best values.
func extremes(ranked []winner, test string) string {
	ranked = lists.SortedBy(ranked, func(w winner) float64 { return *view.Value(w.best) })
	least, largest := ranked[0], lists.Last(ranked)
	switch {
	case len(ranked) == 1:
		return test + " is " + least.String()
	case least.best.Exact != nil && valueText(least.best) == valueText(largest.best):
		return test + " is " + valueText(least.best) + " in " + words.Count(len(ranked), "variant") + " alike"
	}
	text := fmt.Sprintf("%s lies between %s and %s", test, least, largest)
	tied := lists.Filter(ranked[1:], func(w winner) bool { return view.Tie(w.best, least.best) != "" })
	if len(tied) > 0 {
		text += "; " + words.ListOf(tied, winner.Name) + " may be as low as the least"
	}
	return text
}
