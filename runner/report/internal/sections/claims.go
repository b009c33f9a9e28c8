package sections

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/tdsde/tdsde/runner/internal/lists"
	"github.com/tdsde/tdsde/runner/report/internal/chart"
	"github.com/tdsde/tdsde/runner/report/internal/document"
	"github.com/tdsde/tdsde/runner/report/internal/figures"
	"github.com/tdsde/tdsde/runner/report/internal/view"
	"github.com/tdsde/tdsde/runner/report/internal/words"
	"github.com/tdsde/tdsde/runner/tables"
)

// The outcomes of a claim that are named here.
const (
	holds = "holds"
	fails = "fails"
)

func sortedClaims(set *tables.Set) []tables.Claim {
	return slices.SortedFunc(slices.Values(set.Claims), func(a, b tables.Claim) int {
		inPaper := cmp.Compare(a.Position, b.Position)
		return cmp.Or(cmp.Compare(a.Variant, b.Variant), inPaper, cmp.Compare(a.Claim, b.Claim))
	})
}

func describeClaims(set *tables.Set) (d document.Document) {
	claims := sortedClaims(set)
	all := document.Section{
		Name:  "claims",
		Title: "The claims",
		Intro: "Each outcome is computed from the measurements, by the rule that is given below.",
		Table: document.NewTable("variant", "claim", "source", "outcome", "evidence"),
	}
	mentioned := []string{view.SDE}
	for _, c := range claims {
		all.Table.Add(c.Variant, c.Claim, c.Source, c.Outcome, c.Evidence)
		if c.Outcome != holds && c.Note != "" {
			all.Notes = append(all.Notes, c.Claim+" ("+c.Outcome+"): "+words.Sentence(c.Note))
		}
		d.Sections = append(d.Sections, claimSection(c, set.ClaimPoints))
		text := strings.ToLower(c.Evidence + " " + c.Note)
		mentioned = append(mentioned, strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) })...)
	}
	legend := processNames("TD(0)", func(name string) bool { return slices.Contains(mentioned, name) })
	d.Sections = slices.Insert(d.Sections, 0, legend, all)
	d.Headline, d.Tone = claimsHeadline(claims)
	d.Remarks = []string{
		"A claim holds if it passes its test here, which is evidence and no proof.",
		"It is qualified if it passes only under a condition that the paper leaves out.",
		"It fails if a counterexample meets its hypotheses.",
	}
	return d
}

func claimSection(c tables.Claim, points []tables.ClaimPoint) document.Section {
	facts := [][2]string{
		{"Outcome", c.Outcome}, {"Statement", c.Statement}, {"Measurement", c.Measurement},
		{"Rule", c.Rule}, {"Evidence", c.Evidence}, {"Note", c.Note},
	}
	return document.Section{
		Title: c.Claim + " (" + c.Source + ")", ID: c.Claim, PageOnly: true,
		Facts:   lists.Filter(facts, func(fact [2]string) bool { return fact[1] != "" }),
		Figures: func() []chart.Figure { return figures.Claim(c, points) },
	}
}

func claimsHeadline(claims []tables.Claim) (string, document.Tone) {
	var parts []string
	var tone document.Tone
	for _, kind := range []struct{ outcome, one, many string }{
		{holds, "holds", "hold"},
		{"qualified", "is qualified", "are qualified"},
		{"unresolved", "is unresolved", "are unresolved"},
		{fails, "fails", "fail"},
	} {
		found := lists.Filter(claims, func(c tables.Claim) bool { return c.Outcome == kind.outcome })
		if len(found) == 0 {
			continue
		}
		part := fmt.Sprint(len(found), " ", kind.many)
		if len(found) == 1 {
			part = "1 " + kind.one
		}
		if kind.outcome == fails {
			part += " (" + words.ListOf(found, func(c tables.Claim) string { return c.Claim }) + ")"
		}
		parts = append(parts, part)
		tone = document.Tones[kind.outcome]
	}
	if len(parts) == 0 {
		return "No claim was tested.", document.Neutral
	}
	if len(parts) > 1 {
		tone = document.Undecided
	}
	return "Of " + words.Count(len(claims), "claim") + " of the paper, " + words.List(parts) + ".", tone
}

var markdownSigns = regexp.MustCompile("[\\\\|*_`[<&$~]")

// ClaimsMarkdown returns the outcomes of the claims as a Markdown table.
func ClaimsMarkdown(set *tables.Set) string {
	escape := func(cell string) string { return markdownSigns.ReplaceAllString(words.Printable(cell), `\$0`) }
	text := "| claim | source | outcome | evidence |\n|---|---|---|---|\n"
	for _, c := range sortedClaims(set) {
		cells := lists.Map([]string{c.Claim, c.Source, c.Outcome, c.Evidence}, escape)
		text += "| " + strings.Join(cells, " | ") + " |\n"
	}
	return text
}
