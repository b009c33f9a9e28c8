package report

import (
	"io"
	"strings"
	"unicode"

	"github.com/tdsde/tdsde/runner/tables"
)

const (
	lineWidth = 100
	indent    = "  "
	// A table's last column wraps, unless the others leave it less than this.
	narrowestColumn = 30
)

// Summary writes the answer in about a screen of plain text: the claims' if set
// has claims, and otherwise the run's.
func Summary(w io.Writer, set *tables.Set) error {
	d := describe(set)[0]
	var b strings.Builder
	for _, alert := range d.alerts {
		wrap(&b, "", alert, "")
	}
	wrap(&b, "", d.headline, "")
	if len(d.remarks) > 0 {
		b.WriteString("\n")
	}
	for _, remark := range d.remarks {
		wrap(&b, "", remark, "")
	}
	for _, s := range d.sections {
		if s.pageOnly || !s.hasText() {
			continue
		}
		b.WriteString("\n")
		wrap(&b, "", s.title, "")
		writeGrid(&b, s.table.compact())
		for _, note := range s.notes {
			wrap(&b, indent, note, indent+indent)
		}
	}
	_, err := io.WriteString(w, b.String())
	return err
}

func writeGrid(b *strings.Builder, g grid) {
	if len(g.header) == 0 {
		return
	}
	rows := append([][]string{g.header}, g.rows...)
	widths := make([]int, len(g.header))
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], width(cell))
		}
	}
	last := len(widths) - 1
	for _, row := range rows {
		line := indent
		for i, cell := range row[:last] {
			line += printable(cell) + strings.Repeat(" ", widths[i]-width(cell)) + indent
		}
		if width(line) > lineWidth-narrowestColumn || row[last] == "" {
			b.WriteString(strings.TrimRight(line+printable(row[last]), " ") + "\n")
		} else {
			wrap(b, line, row[last], strings.Repeat(" ", width(line)))
		}
	}
}

// wrap writes text after first, and starts each further line with hanging.
func wrap(b *strings.Builder, first, text, hanging string) {
	line, gap := first, ""
	for word := range strings.FieldsSeq(printable(text)) {
		if gap != "" && width(line)+1+width(word) > lineWidth {
			b.WriteString(line + "\n")
			line, gap = hanging, ""
		}
		line, gap = line+gap+word, " "
	}
	b.WriteString(line + "\n")
}

// printable keeps a user's text from moving the cursor or breaking a line.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsGraphic(r) {
			return r
		}
		return ' '
	}, text)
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
