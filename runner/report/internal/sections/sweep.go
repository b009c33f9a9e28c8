package sections

import (
	"slices"

	"github.com/tdsde/tdsde/runner/internal/gist"
	"github.com/tdsde/tdsde/runner/internal/lists"
	"github.com/tdsde/tdsde/runner/report/internal/chart"
	"github.com/tdsde/tdsde/runner/report/internal/document"
	"github.com/tdsde/tdsde/runner/report/internal/figures"
	"github.com/tdsde/tdsde/runner/report/internal/view"
	"github.com/tdsde/tdsde/runner/report/internal/words"
)

func describeSweep(s view.Sweep) (d document.Document) {
	var lead document.Section
	if s.FixedLength() {
		d.Headline, d.Tone = sweepAnswer(s)
		lead = rankingSection(s)
	} else {
		d = orderAnswer(s.Variants...)
		lead = overview(s)
	}
	lead.Figures = func() []chart.Figure { return figures.Sweep(s) }
	if failed := s.Those(checkFailed); len(failed) > 0 {
		d.Alerts = []string{"The self-check failed for " + names(failed) + ": simulation and exact values disagree."}
		d.Tone = document.Undecided
	}
	d.Remarks = append(d.Remarks, eachOnce(s, departures)...)
	legend := nameSection(s.Variants...)
	legend.Facts = append(legend.Facts, [2]string{"variant", "one combination of the swept values"})

	detailed := s.Detailed()
	share := words.OutOf(len(detailed), len(s.Variants), "variant")
	inFull := document.Section{Title: "Variants in full", PageOnly: true}
	inFull.Notes = []string{"Below is a full account of " + share + ". The tables hold every one."}
	inFull.Notes = append(inFull.Notes, eachOnce(s, problemNotes)...)
	d.Sections = slices.Concat([]document.Section{legend, lead, sweepFinalSection(s)}, sweepCheckSections(s))
	d.Sections = append(d.Sections, inFull)
	for _, v := range detailed {
		d.Sections = append(d.Sections, fullAccount(v, slices.Index(s.Variants, v)+1)...)
	}
	return d
}

func names(variants []*view.Variant) string { return words.ListOf(variants, (*view.Variant).Name) }

// fullAccount returns the sections of a sweep's n-th variant, for the page.
// After the first, they go without their introductions.
func fullAccount(v *view.Variant, n int) []document.Section {
	d := describeVariant(v)
	heading := document.Section{Title: "Variant " + v.Name(), Major: true}
	heading.Notes = slices.Concat(d.Alerts, []string{d.Headline}, d.Remarks)
	return lists.Map(slices.Insert(d.Sections, 0, heading), func(s document.Section) document.Section {
		s.PageOnly, s.Variant = true, n
		if n > 1 {
			s.Intro = ""
		}
		return s
	})
}

// eachOnce gives each kind of text that the variants have once, with their number.
func eachOnce(s view.Sweep, texts func(*view.Variant) []string) []string {
	var tally gist.Tally
	for _, v := range s.Variants {
		tally.Add(v.Name(), lists.Map(texts(v), words.Sentences))
	}
	return tally.Lines(len(s.Variants))
}

func sweepCheckSections(s view.Sweep) []document.Section {
	var notes []string
	if passed := s.Those(checkPassed); len(passed) > 0 {
		checked := len(passed) + len(s.Those(checkFailed))
		share := words.OutOf(len(passed), checked, "variant")
		if checked < len(s.Variants) {
			share += " that could be checked"
		}
		agreement := "Simulation and exact calculation agree in " + share + ", on " + compared(passed...) + "."
		notes = []string{agreement + leftOut(passed...)}
	}
	const mostInFull = 2
	details := eachOnce(s, unsaid)
	if s.Groups == nil || len(details) <= mostInFull {
		return []document.Section{{Title: "Checks", Notes: append(notes, details...)}}
	}
	return []document.Section{
		{Title: "Checks", Notes: append(notes, missingInBrief(s)...)},
		{Title: "Values that are missing, and why", Notes: details, PageOnly: true},
	}
}

// missingInBrief counts the variants that lack something. A grid that passes the best stepsizes is sure to have some.
func missingInBrief(s view.Sweep) (notes []string) {
	count := func(what string, has func(*view.Variant) bool) {
		if n := len(s.Those(has)); n > 0 {
			notes = append(notes, "In "+words.OutOf(n, len(s.Variants), "variant")+", "+what+".")
		}
	}
	count("paths diverged at some stepsizes", func(v *view.Variant) bool { return len(divergence(v)) > 0 })
	count("some values have no error bar", func(v *view.Variant) bool { return len(cautions(v)) > 0 })
	count("some values are missing", func(v *view.Variant) bool { return len(unexplained(v)) > 0 })
	count("no simulated value had an exact one to check it", func(v *view.Variant) bool { return v.CheckCount == 0 })
	if notes == nil {
		return nil
	}
	return append(notes, "report.html and moments.parquet give the reasons.")
}

// unsaid returns what a variant's row in the overview leaves out.
func unsaid(v *view.Variant) []string {
	notes := append(cautions(v), divergence(v)...)
	if !checkPassed(v) {
		notes = append(notes, selfCheck(v))
	}
	for _, f := range v.Findings[view.SDE] {
		switch f.Verdict {
		case unresolved:
			notes = append(notes, words.Join("; ", f.Test+" is unresolved", remedy(f)))
		case inconsistent:
			notes = append(notes, "on "+f.Test+" the SDE has "+shortfall(f))
		}
	}
	return append(notes, unexplained(v)...)
}
