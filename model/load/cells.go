package load

import (
	"math"
	"regexp"
	"slices"
	"strings"
)

// readMatrix reads a table in the likeliest layout that has the expected shape.
func (t *table) readMatrix() error {
	t.findWordColumns()
	o, err := t.outline()
	if err != nil {
		return err
	}
	layouts := t.layouts(o)
	l := layouts[max(0, slices.IndexFunc(layouts, func(l layout) bool { return t.expect.fits(len(l.body), l.cols) }))]
	if err := t.checkDoubts(o, l); err != nil {
		return err
	}
	if err := t.readLabels(l); err != nil {
		return err
	}
	if err := t.readCells(l); err != nil {
		return err
	}
	t.m.dropTotals()
	return nil
}

// checkDoubts refuses a layout where another is as likely and means something else.
func (t *table) checkDoubts(o *outline, l layout) error {
	top := l.body[0]
	if t.expect.square && l.cols <= 4 && len(l.body) > l.cols+1 && !distinct(firstCells(l.body)) && (l.labelled || isInteger(top.first)) {
		return t.m.errorf(top.line, "%d rows of %d numbers are no square matrix; if this is a list of transitions, head its columns from, to and probability", len(l.body), l.cols)
	}
	if t.delimiter == ',' && l.left+l.cols == 2 && (l.header == nil || l.header.width == 1) && !t.expect.square {
		if err := t.checkDecimalCommas(l, o.header != nil); err != nil {
			return err
		}
	}
	if l.doubtful && !t.expect.square && !t.expect.vector {
		return t.m.errorf(l.header.line, "the first column counts up from %s, so it may number the states or hold values; head it \"state\" if it numbers them, or else remove the header", top.first)
	}
	if l.header != nil && !l.labelled && !t.expect.square && isValue(l.header.first) {
		t.m.warnf(l.header.line, "there is one line more than expected, and this one was taken for a header, as pandas writes it")
	}
	return nil
}

// unlikeIntegers matches a pair of numbers that nobody writes as two integers.
var unlikeIntegers = regexp.MustCompile(`^-0,|,0\d`)

// checkDecimalCommas refuses lines like 1,5 where they may well be one number each.
func (t *table) checkDecimalCommas(l layout, headed bool) error {
	likely, trailingZero := l.labelled, false
	for _, r := range l.body[:min(len(l.body), headLines/2)] {
		line := strings.Join(r.cells, ",")
		if !commaDecimal.MatchString(line) {
			return nil
		}
		likely, trailingZero = likely || unlikeIntegers.MatchString(line), trailingZero || strings.HasSuffix(line, "0")
	}
	if top := l.body[0]; likely || headed && !trailingZero && !t.expect.vector {
		return t.m.errorf(top.line, "%s may be two cells, or one number with a decimal comma; use decimal points, or head both columns, as in state,value",
			Excerpt(strings.Join(top.cells, ",")))
	}
	return nil
}

func (t *table) readLabels(l layout) error {
	m := t.m
	m.Rows, m.Cols = len(l.body), l.cols
	for _, r := range l.body {
		m.Lines = append(m.Lines, r.line)
	}
	if l.header != nil {
		m.headerLine, m.ColLabels = l.header.line, labelsOf(l.names)
		// Only states need names of their own: features may share one.
		if t.expect.square || t.expect.vector {
			if err := m.checkLabels("column", m.ColLabels, func(int) int { return m.headerLine }); err != nil {
				return err
			}
		}
	}
	if l.labelled {
		m.RowLabels = firstCells(l.body)
		for i, r := range l.body {
			if r.lead != l.left-1 {
				m.RowLabels[i] = ""
			}
		}
		if err := m.checkLabels("row", m.RowLabels, m.line); err != nil {
			return err
		}
	}
	return m.CheckSize(m.Rows, m.Cols)
}

func (m *Matrix) checkLabels(side string, labels []string, line func(i int) int) error {
	seen := make(map[string]bool, len(labels))
	for i, label := range labels {
		switch {
		case label == "":
			return m.errorf(line(i), "a %s has no label, though others have; give it one", side)
		case seen[label] && strings.Contains(label, "\uFFFD"):
			return m.errorf(line(i), "two %ss read %s, because the file is not UTF-8; save it as UTF-8", side, Excerpt(label))
		case seen[label]:
			return m.errorf(line(i), "two %ss have the label %s; give each its own", side, Excerpt(label))
		}
		seen[label] = true
	}
	return nil
}

func (t *table) readCells(l layout) error {
	m, mark, next := t.m, t.decimalMark(), 0
	return t.each(func(line int, cells []string) error {
		if next == len(l.body) || line != l.body[next].line {
			return nil
		}
		right := l.left + l.cols
		neverLeft := t.expect.square && l.labelled && len(cells) == l.left // a label alone
		if len(cells) < right && !neverLeft || extent(cells) > right {
			return m.errorf(line, "this row has %d cells where %d are expected; give every column a cell, and quote one that holds the delimiter", len(cells), right)
		}
		for j, cell := range cells[l.left:min(right, len(cells))] {
			value, err := parseCell(cell, mark)
			if err != nil {
				return m.errorf(line, "in cell %d, %v", l.left+j+1, err)
			}
			if m.Add(next, j, value); t.expect.vector && min(len(l.body), l.cols) == 1 {
				m.noteBlank(line, cell)
			}
		}
		next++
		return nil
	})
}

// noteBlank warns, once, of a blank where it may well be a missing value: pandas writes NaN so.
func (m *Matrix) noteBlank(line int, cell string) {
	if cell == "" && !m.hasBlank {
		m.hasBlank = true
		m.warnf(line, "a blank cell was read as 0; fill it in if the value is missing")
	}
}

// dropTotals removes a last row or column that sums the others, as a pivot table
// has. Left in, it would pass for a state.
func (m *Matrix) dropTotals() {
	drop := func(side string, labels *[]string, count *int, place func(Entry) int32) {
		last := *count - 1
		if last < 1 || *labels == nil || !slices.Contains([]string{"all", "total", "totals", "sum", "grand total"}, fold((*labels)[last])) {
			return
		}
		rest, own := 0.0, 0.0
		for _, e := range m.Entries {
			if int(place(e)) == last {
				own += e.Value
			} else {
				rest += e.Value
			}
		}
		if math.Abs(own-rest) <= roundedSum*math.Abs(rest) {
			m.warnf(0, "the %s %s sums the others, and was left out", side, Excerpt((*labels)[last]))
			m.Entries = slices.DeleteFunc(m.Entries, func(e Entry) bool { return int(place(e)) == last })
			*labels, *count = (*labels)[:last], last
		}
	}
	drop("row", &m.RowLabels, &m.Rows, func(e Entry) int32 { return e.Row })
	drop("column", &m.ColLabels, &m.Cols, func(e Entry) int32 { return e.Col })
}
