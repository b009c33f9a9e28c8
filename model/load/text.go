package load

import (
	"bytes"
	"errors"
	"math"
	"slices"
	"strings"

	"github.com/tdsde/tdsde/model/load/internal/sheet"
)

func (m *Matrix) readText(text []byte, expect Expect) error {
	head := text[:min(len(text), headBytes)]
	switch {
	case marketBanner.Match(head):
		return m.readMarket(text, expect)
	case bracketsBegin.Match(head):
		return m.readBrackets(text, expect)
	}
	return m.readDelimited(text, expect)
}

// readDelimited reads a list or a matrix from delimited text.
func (m *Matrix) readDelimited(text []byte, expect Expect) (err error) {
	s := sheet.New(text, expect.table)
	if header, line := s.FindHeader(expect.isListHeader); header == nil {
		err = m.readTable(s, expect)
	} else if bytes.Count(text, []byte("\n")) > 2*MaxTransitions { // a blank line may follow each
		err = m.tooManyEntries(MaxTransitions)
	} else {
		err = m.readList(s, header, line, expect)
	}
	for _, warning := range s.Warnings {
		m.warnf(warning.Line, "%s", warning.Message)
	}
	fault, isFault := errors.AsType[*sheet.Fault](err)
	switch {
	case isFault:
		return m.errorf(fault.Line, "%s", fault.Message)
	case errors.Is(err, sheet.ErrTooManyEntries):
		return m.tooManyEntries(expect.table.MaxEntries)
	case errors.Is(err, sheet.ErrTooLarge):
		return m.tooLarge()
	}
	return err
}

var cellEscapes = strings.NewReplacer(`"`, `""`, "\n", " ", "\r", " ")

// appendLine spells the cells of another format as one line of delimited text, even if there is only a blank one.
func appendLine(text []byte, cells []string) []byte {
	for _, content := range cells {
		if len(cells) == 1 || strings.ContainsAny(content, "\"\t\r\n") {
			content = `"` + cellEscapes.Replace(content) + `"`
		}
		text = append(append(text, content...), '\t')
	}
	text[len(text)-1] = '\n'
	return text
}

func (m *Matrix) readList(s *sheet.Sheet, header []string, line int, expect Expect) error {
	l, err := newList(m, header, line, expect, s.DecimalMark())
	if err != nil {
		return err
	}
	if err := s.Records(header, line, l.width(), l.add); err != nil {
		return err
	}
	return l.finish()
}

func (m *Matrix) readTable(s *sheet.Sheet, expect Expect) error {
	t, err := s.Table()
	if err != nil {
		return err
	}
	m.Rows, m.Cols, m.RowLabels, m.ColLabels = t.Rows, t.Cols, t.RowLabels, t.ColLabels
	m.Lines, m.headerLine, m.Entries = t.Lines, t.HeaderLine, make([]Entry, 0, t.Entries)
	if err := t.Cells(m.Add); err != nil {
		return err
	}
	m.dropTotals(expect.table.Square)
	// Only states need names of their own: features may share one.
	if expect.table.Square || expect.table.Vector {
		if err := m.checkLabels("column", m.ColLabels, func(int) int { return m.headerLine }); err != nil {
			return err
		}
	}
	if err := m.checkLabels("row", m.RowLabels, m.line); err != nil {
		return err
	}
	return m.CheckSize()
}

func (m *Matrix) checkLabels(side string, labels []string, line func(i int) int) error {
	seen := make(map[string]bool, len(labels))
	for i, label := range labels {
		switch {
		case label == "":
			return m.errorf(line(i), "a %s has no label, though others have; give it one", side)
		case seen[label]:
			return m.errorf(line(i), "two %ss have the label %s; give each its own", side, Excerpt(label))
		}
		seen[label] = true
	}
	return nil
}

// totalLabels are what pivot tables call a row or column that sums the others.
var totalLabels = []string{"", "all", "total", "totals", "sum", "grand total"}

// dropTotals removes a last row or column that sums the others. Left in, it would pass for a state.
// Its label shows what it is or, beside probabilities, the fact that it holds only ones.
func (m *Matrix) dropTotals(probabilities bool) {
	row, col := func(e Entry) int32 { return e.Row }, func(e Entry) int32 { return e.Col }
	isTotal := func(labels []string) bool {
		return labels != nil && slices.Contains(totalLabels, fold(labels[len(labels)-1]))
	}
	if isTotal(m.RowLabels) && m.dropIfSum("row", m.Rows-1, row) {
		m.Rows--
		m.RowLabels = m.RowLabels[:m.Rows]
	}
	allOnes := probabilities && m.Cols == m.Rows+1 && m.lastColumnIsOnes()
	if (isTotal(m.ColLabels) || allOnes) && m.dropIfSum("column", m.Cols-1, col) {
		m.Cols--
		m.ColLabels = m.ColLabels[:min(len(m.ColLabels), m.Cols)]
	}
}

func (m *Matrix) lastColumnIsOnes() bool {
	ones := 0
	for _, e := range m.Entries {
		if int(e.Col) == m.Cols-1 && math.Abs(e.Value-1) <= roundedSum {
			ones++
		}
	}
	return ones == m.Rows
}

// dropIfSum removes the entries of the last row or column, if they add up to the same as the others.
func (m *Matrix) dropIfSum(side string, last int, place func(Entry) int32) bool {
	isLast := func(e Entry) bool { return int(place(e)) == last }
	own, rest := 0.0, 0.0
	for _, e := range m.Entries {
		switch {
		case math.IsNaN(e.Value):
		case isLast(e):
			own += e.Value
		default:
			rest += e.Value
		}
	}
	if last < 1 || !(math.Abs(own-rest) <= roundedSum*math.Abs(rest)) {
		return false
	}
	m.warnf(0, "the last %s sums the others, and was left out", side)
	m.Entries = slices.DeleteFunc(m.Entries, isLast)
	return true
}
