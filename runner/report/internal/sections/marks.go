package sections

import (
	"slices"
	"strings"

	"github.com/tdsde/tdsde/runner/report/internal/document"
)

// A mark is a word or sign that a table's cells use.
type mark struct{ text, meaning string }

// explainMarks gives a note for each mark that the table has.
func explainMarks(t document.Table, marks []mark) (notes []string) {
	cells := slices.Concat(t.Rows...)
	for _, m := range marks {
		hasMark := func(cell string) bool {
			return strings.Contains(" "+strings.ReplaceAll(cell, ",", "")+" ", " "+m.text+" ")
		}
		if slices.ContainsFunc(cells, hasMark) {
			notes = append(notes, m.text+": "+m.meaning)
		}
	}
	return notes
}
