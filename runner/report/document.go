package report

import (
	"github.com/tdsde/tdsde/runner/report/internal/chart"
	"github.com/tdsde/tdsde/runner/tables"
)

// document is what the tables say, before it is laid out for a terminal or a browser.
type document struct {
	headline string
	tone     tone
	// alerts qualify the headline, and come before it.
	alerts   []string
	sections []section
}

// section is one topic. The terminal shows its title, table and notes.
type section struct {
	title string
	table grid
	notes []string

	// The rest is for the page.
	id       string
	pageOnly bool
	major    bool // heads the sections that follow
	intro    string
	facts    []fact
	figures  func() []figure
	details  []detail
}

func (s section) hasText() bool { return len(s.table.rows) > 0 || len(s.notes) > 0 }

// grid is a table of text. A column with no text in any row is not shown.
type grid struct {
	header []string
	rows   [][]string
}

func (g *grid) add(cells ...string) { g.rows = append(g.rows, cells) }

// compact returns g without its empty columns.
func (g grid) compact() grid {
	out := grid{rows: make([][]string, len(g.rows))}
	for column, title := range g.header {
		used := false
		for _, row := range g.rows {
			used = used || row[column] != ""
		}
		if !used {
			continue
		}
		out.header = append(out.header, title)
		for i, row := range g.rows {
			out.rows[i] = append(out.rows[i], row[column])
		}
	}
	return out
}

// fact is a labelled paragraph.
type fact struct{ Label, Text string }

// detail is a table that the page folds away.
type detail struct {
	title string
	table grid
}

// figure is a chart with the name of its files.
type figure struct {
	name, caption string
	chart.Figure
}

// tone is how an answer stands to the paper.
type tone string

const (
	agrees    tone = "agrees"
	disagrees tone = "disagrees"
	undecided tone = "undecided"
	neutral   tone = "neutral"
)

// The verdicts of a rate and the outcomes of a claim.
const (
	consistent   = "consistent"
	inconsistent = "inconsistent"
	unresolved   = "unresolved"
	vanishing    = "vanishing"
	holds        = "holds"
	qualified    = "qualified"
	fails        = "fails"
)

var tones = map[string]tone{
	consistent: agrees, holds: agrees, inconsistent: disagrees, fails: disagrees,
	unresolved: undecided, qualified: undecided, vanishing: neutral,
}

// describe returns the claims' document, then the run's, of those that set has.
func describe(set *tables.Set) []document {
	var documents []document
	if set.Claims != nil {
		documents = append(documents, claimsDocument(set))
	}
	switch variants := split(set); {
	case len(variants) > 1 || len(variants) == 1 && variants[0].problem.Variant != "":
		documents = append(documents, sweepDocument(set, variants))
	case len(variants) == 1 && len(variants[0].alphas) > 0:
		documents = append(documents, variants[0].document())
	case set.Claims == nil:
		documents = append(documents, document{headline: "These tables hold no results.", tone: neutral})
	}
	if set.Metadata.Partial {
		documents[0].alerts = append([]string{
			"Partial run: these results rest on the work done so far. The same command continues it.",
		}, documents[0].alerts...)
	}
	return documents
}

// document describes an experiment without a sweep.
func (v *variant) document() document {
	var d document
	if v.problem.Steps != nil {
		d = v.budgetDocument()
	} else {
		d.headline, d.tone = v.orderHeadline()
		d.sections = []section{v.orderSection(), v.rivalSection(), v.finalSection()}
	}
	if v.checkFailed() {
		d.alerts = []string{"The self-check failed: simulation and exact values disagree. Trust neither until that is explained."}
		d.tone = undecided
	}
	d.sections = append(d.sections, v.floorSection(), v.checkSection(), v.timeSection(), v.problemSection())
	return d
}
