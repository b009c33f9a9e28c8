package report

import (
	"slices"

	"github.com/tdsde/tdsde/runner/report/internal/chart"
	"github.com/tdsde/tdsde/runner/tables"
)

// document is what the tables say, before it is laid out for a terminal or a browser.
type document struct {
	// alerts qualify the headline, and come before it.
	alerts   []string
	headline string
	tone     tone
	// remarks follow the headline, with what a reader needs to understand it.
	remarks  []string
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
	figures  func() []figure // called only for a page, so that a summary reads few rows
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
		if !slices.ContainsFunc(g.rows, func(row []string) bool { return row[column] != "" }) {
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
	variants := split(set)
	switch hasResults := slices.ContainsFunc(variants, func(v *variant) bool { return len(v.alphas) > 0 }); {
	case isSweep(set) && (hasResults || set.Claims == nil):
		documents = append(documents, newSweep(set, variants).document())
	case hasResults:
		documents = append(documents, variants[0].document())
	case set.Claims == nil:
		documents = append(documents, document{headline: "These tables hold no results.", tone: neutral})
	}
	if set.Metadata.Partial {
		const partial = "Partial run: these results rest on the work done so far."
		documents[0].alerts = slices.Insert(documents[0].alerts, 0, partial)
	}
	return documents
}

// document describes one experiment.
func (v *variant) document() document {
	var d document
	if v.fixedLength() {
		d.headline, d.tone = v.budgetHeadline()
		d.sections = []section{v.budgetSection(), v.finalSection()}
	} else {
		d.headline, d.tone = orderHeadline(v)
		d.sections = []section{v.orderSection(), v.rivalSection()}
		if len(v.models()) == 0 {
			d.sections = []section{v.finalSection()}
		}
	}
	if v.checkFailed() {
		d.alerts = []string{"The self-check failed: simulation and exact values disagree. Trust neither until that is explained."}
		d.tone = undecided
	}
	d.remarks = append(collect(v.departures(), capitalized), glossary(v))
	d.sections = append(d.sections, v.lawSection(), v.floorSection(), v.checkSection(), v.timeSection(), v.problemSection())
	return d
}
