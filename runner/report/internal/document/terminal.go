package document

import (
	"strings"
	"unicode"

	"github.com/tdsde/tdsde/runner/internal/lists"
	"github.com/tdsde/tdsde/runner/report/internal/words"
)

const (
	lineWidth = 100
	indent    = "  "
	// A table's last column wraps, unless the others leave it less than this.
	narrowestColumn = 30
)

// Text lays the document out for a terminal.
func (d Document) Text() string {
	var t terminal
	for _, line := range append(d.Alerts, d.Headline) {
		t.wrap("", line, "")
	}
	for _, remark := range d.Remarks {
		t.wrap(indent, remark, indent+indent)
	}
	for _, s := range d.Sections {
		if s.PageOnly || !s.hasText() {
			continue
		}
		t.WriteString("\n")
		t.wrap("", s.Title, "")
		t.columns(lists.Map(s.Facts, func(fact [2]string) []string { return fact[:] }))
		if table := s.Table.compact(); len(table.Header) > 0 {
			t.columns(append([][]string{table.Header}, table.Rows...))
		}
		for _, note := range s.Notes {
			t.wrap(indent, note, indent+indent)
		}
	}
	return t.String()
}

type terminal struct{ strings.Builder }

func (t *terminal) columns(rows [][]string) {
	if len(rows) == 0 {
		return
	}
	widths := make([]int, len(rows[0]))
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], width(cell))
		}
	}
	last := len(widths) - 1
	for _, row := range rows {
		line := indent
		for i, cell := range row[:last] {
			line += words.Printable(cell) + strings.Repeat(" ", widths[i]-width(cell)) + indent
		}
		if width(line) > lineWidth-narrowestColumn || row[last] == "" {
			t.WriteString(strings.TrimRight(line+words.Printable(row[last]), " ") + "\n")
		} else {
			t.wrap(line, row[last], strings.Repeat(" ", width(line)))
		}
	}
}

// wrap writes text after first, and starts each further line with hanging.
func (t *terminal) wrap(first, text, hanging string) {
	line, gap := first, ""
	for word := range strings.FieldsSeq(words.Printable(text)) {
		if gap != "" && width(line)+1+width(word) > lineWidth {
			t.WriteString(line + "\n")
			line, gap = hanging, ""
		}
		line += gap + word
		gap = " "
	}
	t.WriteString(line + "\n")
}

// width counts columns. An accent, as in θ̄, takes none.
func width(text string) int {
	n := 0
	for _, r := range text {
		if !unicode.Is(unicode.Mn, r) {
			n++
		}
	}
	return n
}
