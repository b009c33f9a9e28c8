package report

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"

	"github.com/tdsde/tdsde/model/diffusion"
	"github.com/tdsde/tdsde/runner/tables"
)

func sortedClaims(set *tables.Set) []tables.Claim {
	return slices.SortedFunc(slices.Values(set.Claims), func(a, b tables.Claim) int {
		return cmp.Or(cmp.Compare(a.Variant, b.Variant), cmp.Compare(a.Position, b.Position), cmp.Compare(a.Claim, b.Claim))
	})
}

func claimsDocument(set *tables.Set) document {
	claims := sortedClaims(set)
	overview := section{
		title: "The claims",
		intro: "A claim is qualified if it passes only under a condition that the paper leaves out. It fails if a " +
			"counterexample meets its hypotheses. Each outcome is computed from the measurements by " +
			"the rule given below.",
		table: grid{header: []string{"variant", "claim", "source", "outcome", "evidence"}},
	}
	var sections []section
	for _, c := range claims {
		overview.table.add(c.Variant, c.Claim, c.Source, c.Outcome, c.Evidence)
		if c.Outcome != holds && c.Note != "" {
			overview.notes = append(overview.notes, fmt.Sprintf("%s (%s): %s", c.Claim, c.Outcome, sentence(c.Note)))
		}
		sections = append(sections, section{
			title: c.Claim + " (" + c.Source + ")", id: c.Claim, pageOnly: true,
			facts: []fact{
				{"Outcome", c.Outcome}, {"Statement", c.Statement}, {"Measurement", c.Measurement},
				{"Rule", c.Rule}, {"Evidence", c.Evidence}, {"Note", c.Note},
			},
			figures: func() []figure { return []figure{claimFigure(c, set.ClaimPoints)} },
		})
	}
	d := document{sections: append([]section{overview}, sections...)}
	d.headline, d.tone = claimsHeadline(claims)
	d.remarks = []string{
		"A claim holds if it passes its test here, which is evidence and no proof.",
		glossaryOf("TD(0)", namedModels(claims)),
	}
	return d
}

// namedModels returns the models that the claims' evidence or notes mention.
func namedModels(claims []tables.Claim) []string {
	var words []string
	for _, c := range claims {
		words = append(words, strings.FieldsFunc(strings.ToLower(c.Evidence+" "+c.Note), func(r rune) bool { return !unicode.IsLetter(r) })...)
	}
	return where(diffusion.Names(diffusion.Models()), func(name *string) bool { return *name == sde || slices.Contains(words, *name) })
}

func claimsHeadline(claims []tables.Claim) (string, tone) {
	var parts []string
	mood := neutral
	for _, kind := range []struct{ outcome, one, many string }{
		{holds, "holds", "hold"}, {qualified, "is qualified", "are qualified"},
		{unresolved, "is unresolved", "are unresolved"}, {fails, "fails", "fail"},
	} {
		found := where(claims, func(c *tables.Claim) bool { return c.Outcome == kind.outcome })
		if len(found) == 0 {
			continue
		}
		part := fmt.Sprintf("%d %s", len(found), kind.many)
		if len(found) == 1 {
			part = "1 " + kind.one
		}
		if kind.outcome == fails {
			part += " (" + list(collect(found, func(c tables.Claim) string { return c.Claim })) + ")"
		}
		parts, mood = append(parts, part), tones[kind.outcome]
	}
	if len(parts) == 0 {
		return "No claim was tested.", mood
	}
	if len(parts) > 1 {
		mood = undecided
	}
	return fmt.Sprintf("Of %s of the paper, %s.", count(len(claims), "claim"), list(parts)), mood
}

var markdownEscapes = strings.NewReplacer(
	`\`, `\\`, "|", `\|`, "*", `\*`, "_", `\_`, "`", "\\`", "[", `\[`, "<", `\<`, "&", `\&`, "$", `\$`, "~", `\~`,
)

// ClaimsMarkdown writes the outcomes of the claims as a Markdown table.
func ClaimsMarkdown(w io.Writer, set *tables.Set) error {
	var b strings.Builder
	b.WriteString("| claim | source | outcome | evidence |\n|---|---|---|---|\n")
	for _, c := range sortedClaims(set) {
		cells := collect([]string{c.Claim, c.Source, c.Outcome, c.Evidence}, func(cell string) string {
			return markdownEscapes.Replace(printable(cell))
		})
		fmt.Fprintf(&b, "| %s |\n", strings.Join(cells, " | "))
	}
	_, err := io.WriteString(w, b.String())
	return err
}
