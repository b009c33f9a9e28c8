// Package sections words the results of a run as documents: a headline, and sections of text, tables and figures.
// It only words the verdicts, which package verdict decides.
//
// Begin with [Describe], which lists the sections in their order. Each other file holds one topic. Those named
// sweep*.go compare the variants of a sweep, and claims.go is for the tables of the command reproduce.
package sections

import (
	"slices"

	"github.com/tdsde/tdsde/runner/internal/lists"
	"github.com/tdsde/tdsde/runner/report/internal/chart"
	"github.com/tdsde/tdsde/runner/report/internal/document"
	"github.com/tdsde/tdsde/runner/report/internal/figures"
	"github.com/tdsde/tdsde/runner/report/internal/view"
	"github.com/tdsde/tdsde/runner/report/internal/words"
	"github.com/tdsde/tdsde/runner/tables"
)

// Describe returns the claims' document, then the run's, of those that set has.
func Describe(set *tables.Set) []document.Document {
	var documents []document.Document
	if set.Claims != nil {
		documents = append(documents, describeClaims(set))
	}
	s := view.NewSweep(set)
	switch hasResults := len(s.Stepsizes()) > 0; {
	case set.Claims != nil && !hasResults:
	case view.IsSweep(set):
		documents = append(documents, describeSweep(s))
	case hasResults:
		d := describeVariant(s.Variants[0])
		d.Sections = slices.Insert(d.Sections, 0, nameSection(s.Variants...))
		documents = append(documents, d)
	default:
		documents = []document.Document{{Headline: "These tables hold no results.", Tone: document.Neutral}}
	}
	if set.Metadata.Partial {
		partial := "Partial run: these results rest on the work done so far, and may change."
		if view.IsSweep(set) {
			partial += " Some variants and stepsizes are still missing."
		}
		documents[0].Alerts = slices.Insert(documents[0].Alerts, 0, partial)
	}
	return documents
}

func describeVariant(v *view.Variant) (d document.Document) {
	if v.FixedLength() {
		d.Headline, d.Tone = bestStepsizeHeadline(v)
	} else {
		d = orderAnswer(v)
	}
	if checkFailed(v) {
		d.Alerts = []string{
			"The self-check failed: simulation and exact values disagree. Trust neither until that is explained.",
		}
		d.Tone = document.Undecided
	}
	d.Remarks = append(d.Remarks, lists.Map(departures(v), words.Sentences)...)
	if v.HasModels() && !v.FixedLength() {
		d.Sections = append(d.Sections, orderSection(v), rivalSection(v))
	} else {
		d.Sections = append(d.Sections, errorSection(v), finalSection(v))
	}
	d.Sections = append(d.Sections, lawSection(v), floorSection(v), checkSection(v), timeSection(v), problemSection(v))
	return d
}

// later puts off the making of a variant's figures until a page asks for them.
func later(draw func(*view.Variant) []chart.Figure, v *view.Variant) func() []chart.Figure {
	return func() []chart.Figure { return draw(v) }
}

func lawSection(v *view.Variant) document.Section {
	return document.Section{
		Title: "Whole laws", PageOnly: true, Figures: later(figures.Laws, v),
		Intro: "Means can agree where laws do not. The Kolmogorov distance is the largest difference between two " +
			"distribution functions. The laws of the algorithm and of the SDE differ in their skewness by about √α. " +
			"So their distance is expected to have order ½. A model with the wrong variance never comes close.",
	}
}

func timeSection(v *view.Variant) document.Section {
	return document.Section{
		Title: "Over time", PageOnly: true, Intro: v.AverageRemark(), Figures: later(figures.OverTime, v),
	}
}
