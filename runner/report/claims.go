package report

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/tdsde/tdsde/runner/report/internal/chart"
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
		intro: "A claim holds if it is true as stated, and is qualified if it is true under a condition that the " +
			"paper leaves out. It fails if a counterexample meets its hypotheses. Each outcome is computed from " +
			"the measurements by the rule given below.",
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
	return d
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

func claimFigure(c tables.Claim, all []tables.ClaimPoint) figure {
	points := where(all, func(p *tables.ClaimPoint) bool { return p.Variant == c.Variant && p.Claim == c.Claim })
	slices.SortStableFunc(points, func(a, b tables.ClaimPoint) int {
		return cmp.Or(processRank(a.Series)-processRank(b.Series), cmp.Compare(a.Series, b.Series), cmp.Compare(a.X, b.X))
	})
	panel := chart.Panel{X: chart.Axis{Label: c.XLabel, Log: c.XLog}, Y: chart.Axis{Label: c.YLabel, Log: c.YLog}}
	panel.X.Binary = allBinary(collect(points, func(p tables.ClaimPoint) float64 { return p.X }))
	f := figure{name: c.Claim, caption: "Points are measurements, with 95% intervals where they are random."}
	names := slices.Compact(collect(points, func(p tables.ClaimPoint) string { return p.Series }))
	for i, style := range seriesStyles(names) {
		measured, bound := style, chart.Series{Color: style.Color, Line: chart.Dashed}
		for _, p := range where(points, func(p *tables.ClaimPoint) bool { return p.Series == names[i] }) {
			measured.Points = append(measured.Points, interval(p.X, p.Y, p.Low, p.High))
			bound.Points = append(bound.Points, point(p.X, p.Bound))
		}
		switch {
		case !hasValues(measured):
			bound.Label = names[i]
		case hasValues(bound):
			measured.Line = chart.Thin
			f.Key = []chart.Series{{Label: "theory: bound or prediction", Color: grey, Line: chart.Dashed}}
		}
		panel.Series = append(panel.Series, measured, bound)
	}
	if f.Key != nil {
		f.caption += " A dashed line is what the theory gives for the points of its colour."
	}
	f.Panels = []chart.Panel{panel}
	return f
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
