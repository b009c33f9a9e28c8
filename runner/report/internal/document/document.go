// Package document holds what a report says, apart from how it is laid out, and then lays it out in two ways:
// as text for a terminal (terminal.go), and as one page for a browser (page.go and page.html),
// beside which its figures and tables are files of their own.
//
// Begin with the type [Document]. The package knows nothing of the tables.
package document

import (
	"slices"

	"github.com/tdsde/tdsde/runner/report/internal/chart"
)

// A Document is an answer, with the sections that support it.
type Document struct {
	// Alerts qualify the headline, and come before it.
	Alerts   []string
	Headline string
	Tone     Tone
	// Remarks follow the headline, with what it rests on. Each makes one point.
	Remarks  []string
	Sections []Section
}

// A Section is one topic. The terminal shows its title, facts, table and notes. One with nothing to show is left out.
type Section struct {
	Title string
	Name  string      // of its table's file
	Facts [][2]string // paragraphs, each after its label
	Table Table
	Notes []string

	// The rest is for the page.
	ID       string // a cell with this text links to the section
	PageOnly bool
	Major    bool // heads the sections that follow
	Intro    string
	Figures  func() []chart.Figure // called only for a page, so that a summary reads few rows
	Details  []Table               // folded away under their titles
	// Variant is the place in a sweep, from 1, of the one that the section is about. It is in the names of its files,
	// unless it is the first and the sweep's own have other names.
	Variant int
}

func (s Section) hasText() bool { return len(s.Facts)+len(s.Table.Rows)+len(s.Notes) > 0 }

// A Table is rows of text. A column with no text in any row is not shown.
type Table struct {
	Title  string
	Header []string
	Rows   [][]string
	Keys   []string // the headings that are swept keys
}

// NewTable returns a table with no rows yet.
func NewTable(header ...string) Table { return Table{Header: header} }

// Add appends a row.
func (t *Table) Add(cells ...string) { t.Rows = append(t.Rows, cells) }

// compact returns t without its empty columns.
func (t Table) compact() Table {
	out := Table{Title: t.Title, Keys: t.Keys, Rows: make([][]string, len(t.Rows))}
	for column, heading := range t.Header {
		if !slices.ContainsFunc(t.Rows, func(row []string) bool { return row[column] != "" }) {
			continue
		}
		out.Header = append(out.Header, heading)
		for i, row := range t.Rows {
			out.Rows[i] = append(out.Rows[i], row[column])
		}
	}
	return out
}

// A Tone is how an answer stands to the paper. It is a class in the page's style sheet.
type Tone string

// The tones.
const (
	Agrees    Tone = "agrees"
	Disagrees Tone = "disagrees"
	Undecided Tone = "undecided"
	Neutral   Tone = "neutral"
)

// Tones gives the tone of each verdict on an order, and of each outcome of a claim.
var Tones = map[string]Tone{
	"consistent": Agrees, "holds": Agrees,
	"inconsistent": Disagrees, "fails": Disagrees,
	"unresolved": Undecided, "qualified": Undecided,
	"vanishing": Neutral,
}
