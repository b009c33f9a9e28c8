package load

import (
	"slices"
	"strings"
)

// A row sums up one line of a table, so that the layout can be found without
// holding every cell.
type row struct {
	line   int
	width  int    // cells, blank or not
	lead   int    // blank cells before the first that is not
	extent int    // cells up to the last that is not blank
	filled int    // cells that are not blank
	digits int    // cells that hold a digit, other than the first filled
	first  string // the first cell that is not blank
	cells  []string
}

// An outline is a table's rows, sorted into their roles.
type outline struct {
	header *row  // a line of words above the numbers, or nil
	body   []row // its first row may yet be a header of numbers
	blanks []row // lines of delimiters alone, which may be rows of zeros
	width  int   // of most lines that hold numbers
}

// scan sums up the lines, and keeps the cells of the first ones.
func (t *table) scan() (rows, blanks []row, err error) {
	entries := 0
	err = t.each(func(line int, cells []string) error {
		r := row{line: line, width: len(cells), extent: extent(cells), filled: countCells(cells)}
		if r.filled == 0 {
			if r.width > 1 && len(blanks) < MaxStates {
				blanks = append(blanks, r)
			}
			return nil
		}
		r.lead = slices.IndexFunc(cells, func(cell string) bool { return cell != "" })
		r.first = strings.Clone(cells[r.lead])
		for _, cell := range cells[r.lead+1:] {
			digit, nonzero := digitsOf(cell)
			r.digits, entries = r.digits+digit, entries+nonzero
		}
		if len(rows) < headLines {
			r.cells = slices.Clone(cells)
		}
		if rows = append(rows, r); entries > t.expect.limit+MaxStates {
			return t.m.tooManyEntries(t.expect.limit)
		}
		return t.m.CheckSize(len(rows)-headLines, r.extent-headLines)
	})
	if err == nil {
		t.m.Entries = make([]Entry, 0, entries+len(rows))
	}
	return rows, blanks, err
}

// digitsOf counts a cell, as 0 or 1, if it has a digit and if it has one other than 0.
func digitsOf(cell string) (digit, nonzero int) {
	for i := range len(cell) {
		if c := cell[i]; '1' <= c && c <= '9' {
			return 1, 1
		} else if c == '0' {
			digit = 1
		}
	}
	return digit, 0
}

// census counts the cells after the first that are values and that are words, and
// says whether any of the row's numbers has a fractional part.
func (r *row) census() (values, words int, fractional bool) {
	for i, cell := range r.cells {
		switch {
		case cell == "" || i == r.lead:
		case isValue(cell):
			values++
		default:
			words++
		}
		fractional = fractional || isNumber(cell) && !isInteger(cell)
	}
	return values, words, fractional
}

func isInteger(cell string) bool {
	digits := strings.TrimPrefix(Label(cell), "-")
	return digits != "" && strings.Trim(digits, "0123456789") == ""
}

// holdsNumbers tells a row of the matrix, even one with a mistake, from a title
// or a header of words.
func (r *row) holdsNumbers(width int) bool {
	values, words, fractional := r.census()
	if isValue(r.first) || strings.Trim(r.first, "0123456789+-.,()") == "" && strings.ContainsAny(r.first, "0123456789") {
		return words == 0 || fractional
	}
	return values > 0 && (words == 0 || fractional && values >= words) && r.extent <= width && r.width >= width-1 &&
		(r.width >= width || r.filled > 2)
}

func (r *row) isHeading() bool {
	values, words, _ := r.census()
	return values == 0 && words > 0 && !isValue(r.first)
}

// usualWidth returns the commonest width of the first lines that hold a value.
func usualWidth(rows []row) int {
	counts, usual := map[int]int{}, 0
	for _, r := range rows {
		if slices.ContainsFunc(r.cells, isValue) {
			if counts[r.width]++; counts[r.width] >= counts[usual] {
				usual = r.width
			}
		}
	}
	return usual
}

// outline finds where the numbers begin and end, and the header above them.
func (t *table) outline() (*outline, error) {
	rows, blanks, err := t.scan()
	if err != nil {
		return nil, err
	}
	o := &outline{blanks: blanks, width: usualWidth(rows)}
	start := 0
	for ; start < min(len(rows), headLines); start++ {
		r := &rows[start]
		// A note like "year,2024" has the form of a row, but stands above the header.
		isNote := !isValue(r.first) && r.filled == 2 && start+1 < len(rows) && rows[start+1].isHeading() && rows[start+1].filled >= o.width-1 &&
			!slices.ContainsFunc(rows[:start], func(above row) bool { return above.isHeading() && above.filled >= o.width-1 })
		if r.holdsNumbers(o.width) && !isNote || t.isRowOfState(r, o.width) {
			break
		}
	}
	if start == min(len(rows), headLines) {
		return nil, t.m.errorf(0, "no row of numbers was found; give one row a line, with its cells parted by commas, semicolons, tabs or spaces")
	}
	o.body = rows[start:]
	t.findHeader(o, rows[:start])
	for len(o.body) > 1 && t.isFootnote(o, o.body[len(o.body)-1]) {
		o.body = o.body[:len(o.body)-1]
	}
	return o, nil
}

// isRowOfState reports whether a line begins with a state's label and, unlike a
// header of states, goes on with something else.
func (t *table) isRowOfState(r *row, width int) bool {
	isState := func(cell string) bool { return t.namesState(&outline{}, cell) }
	return r.lead == 0 && r.width == width && r.digits > 0 && !isValue(r.first) && isState(r.first) && !slices.ContainsFunc(r.cells[1:], isState)
}

// findHeader takes the last line above the numbers that names all their columns,
// or all but the first. Any line below it that names a state is a row of blanks.
func (t *table) findHeader(o *outline, above []row) {
	lead, extent := span(o.body[:min(len(o.body), headLines)])
	for i := len(above) - 1; i >= 0 && o.header == nil; i-- {
		r := &above[i]
		isRowOfBlanks := r.filled == 1 && r.width > 1 && r.lead == lead && i > 0 && above[i-1].filled > 1
		if r.filled >= max(1, extent-lead-1) && r.extent <= o.width+1 && (r.extent <= o.width || t.delimiter != ' ') && !isRowOfBlanks {
			o.header = r
		}
	}
	for i := len(above) - 1; i >= 0 && &above[i] != o.header && above[i].filled == 1 && t.namesState(o, above[i].first); i-- {
		o.body = slices.Insert(slices.Clip(o.body), 0, above[i])
	}
}

func (t *table) namesState(o *outline, cell string) bool {
	if t.expect.states != nil {
		if _, ok := t.expect.states.Lookup(cell); ok {
			return true
		}
	}
	return o.header != nil && slices.Contains(o.header.cells[1:], cell)
}

func (t *table) isFootnote(o *outline, r row) bool {
	return !isValue(r.first) && r.digits == 0 && !t.namesState(o, r.first) && !slices.ContainsFunc(r.cells, isValue) &&
		(r.filled == 1 || r.width != o.width)
}

// span returns the columns, from lead up to extent, outside which all rows are blank.
func span(rows []row) (lead, extent int) {
	lead = rows[0].lead
	for _, r := range rows {
		lead, extent = min(lead, r.lead), max(extent, r.extent)
	}
	return lead, extent
}
