package sheet

import (
	"regexp"
	"slices"

	"github.com/tdsde/tdsde/model/load/internal/cell"
	"github.com/tdsde/tdsde/model/load/internal/table"
)

var mistypedNumber = regexp.MustCompile(`^[-+.,()]*\d[-+.,()\d]*$`)

// An outline is a sheet's rows and columns, sorted into their roles.
type outline struct {
	*Sheet
	width  int   // of most rows that hold numbers
	header *row  // a row of words above the numbers, or nil
	body   []row // its first row may yet be a header of numbers
	// rowsName stands alone on a line below the header, as pandas writes the name of an index.
	rowsName string
	blanks   []row // rows of blank cells, which may belong to the body

	wordy []bool // which columns of the head have more words than values
	// key is the column that holds the labels if there are any, and plainKey says that there plainly are.
	key      int
	plainKey bool
	skipped  map[int]bool // the columns of remarks, and spare indexes
	used     map[int]bool // the columns in which the body has a cell
}

// outline finds the header and the body in the head of the table.
func (s *Sheet) outline() (*outline, error) {
	o := &outline{Sheet: s, width: usualWidth(s.head), skipped: map[int]bool{}, used: map[int]bool{}}
	rows := slices.DeleteFunc(slices.Clone(s.head), func(r row) bool { return r.values == 0 || r.width != o.width })
	for j := range o.width {
		cells := column(rows, j)
		o.wordy = append(o.wordy, count(cells, isRemarkWord) > count(cells, cell.Cell.IsValue))
	}
	if s.table.Declared && len(s.head) > 0 {
		o.header, o.body, o.width = s.declaredHeader(), s.head, s.head[0].width
		return o, nil
	}
	for start := range s.head {
		if o.beginsBody(start) {
			o.findHeader(start)
			return o, nil
		}
	}
	return nil, table.Faultf(0,
		"no row of numbers was found; give one row a line, with its cells parted by commas, semicolons, tabs or spaces")
}

func (s *Sheet) declaredHeader() *row {
	if s.table.Header == nil {
		return nil
	}
	cells := make([]cell.Cell, len(s.table.Header))
	for j, name := range s.table.Header {
		cells[j] = cell.Parse(name, cell.Point)
	}
	return new(newRow(0, cells))
}

// isRemarkWord tells a word from a number with a mistake in it.
func isRemarkWord(c cell.Cell) bool { return isWord(c) && !cell.BeginsLikeNumber(c.Text) }

// census counts the cells after a row's first that are values, and the words that stand among numbers.
func (o *outline) census(r *row) (values, words int) {
	for j, c := range r.cells[r.lead+1:] {
		if j += r.lead + 1; c.IsValue() {
			values++
		} else if isWord(c) && (j >= o.width || !o.wordy[j] || r.width != o.width) {
			words++
		}
	}
	return values, words
}

// holdsNumbers tells a row of the body, even one with a mistake, from a title or a header of words.
func (o *outline) holdsNumbers(r *row) bool {
	values, words := o.census(r)
	fractional := slices.ContainsFunc(r.cells, cell.Cell.IsFraction)
	if r.first.IsValue() || mistypedNumber.MatchString(r.first.Text) {
		return words == 0 || fractional
	}
	mostlyNumbers := values > 0 && (words == 0 || fractional && values >= words)
	asWide := r.width >= o.width || r.width == o.width-1 && r.filled > 2
	return mostlyNumbers && asWide && r.extent <= o.width
}

// beginsBody reports whether a row of the head is one of numbers, given that none above it is.
func (o *outline) beginsBody(i int) bool {
	r, above, below := &o.head[i], o.head[:i], o.head[i+1:]
	// A title like "year,2024" has the form of a row, but stands above the header.
	isHeading := func(other row) bool { return other.values == 0 && other.filled > 1 && other.filled >= o.width-1 }
	headerFollows := len(below) > 0 && isHeading(below[0]) && !slices.ContainsFunc(above, isHeading)
	isTitle := isWord(r.first) && r.filled == 2 && headerFollows
	// In a header only some labels may look like values, as 50/50 and NA do.
	namesStates := isStateHeading(cell.Heading(r.first.Text)) && !o.want.IsState(r.first.Text) && !o.want.Square
	for j, c := range r.cells {
		isLabelColumn := j < o.width && o.wordy[j]
		namesStates = namesStates || j > r.lead && !isLabelColumn && isWord(c) && o.isStateOf(below, c)
	}
	return o.holdsNumbers(r) && !isTitle && !namesStates
}

// isStateOf reports whether a cell names a known state, or begins one of the rows.
func (o *outline) isStateOf(rows []row, c cell.Cell) bool {
	label := c.Label()
	return o.want.IsState(label) || slices.ContainsFunc(rows, func(r row) bool { return r.first.Label() == label })
}

// findHeader looks among the rows above the first of numbers for one that names all their columns, or all but
// the first. Of several it takes the one that names most states, or has the heading state, or else the last.
func (o *outline) findHeader(start int) {
	lead, extent := span(o.head[start:])
	at, most := -1, 0
	isState := func(c cell.Cell) bool { return isWord(c) && o.isStateOf(o.head[start:], c) }
	for i, r := range o.head[:start] {
		isLabelAlone := r.filled == 1 && r.width > 1 && r.lead == lead && i > 0 && o.head[i-1].filled > 1
		namesColumns := r.filled >= max(1, extent-lead-1) || r.filled > 1 && r.width == o.width
		named := count(r.cells, func(c cell.Cell) bool { return isStateHeading(cell.Heading(c.Text)) })
		named += count(r.cells[r.lead+1:], isState)
		if namesColumns && r.extent <= o.width && !isLabelAlone && named >= most {
			o.header, at, most = &o.head[i], i, named
		}
	}
	// Below it, a row that begins with a state belongs to the body, though it holds no number.
	for start > at+1 && o.isLabel(o.head[start-1].first) && (at >= 0 || o.head[start-1].filled == 1) {
		start--
	}
	for _, r := range o.head[at+1 : start] {
		if at >= 0 && r.filled > 1 {
			o.Notef(r.line, "this line holds no numbers, and was left out; units are not applied")
		} else if at >= 0 {
			o.rowsName = cell.Heading(r.first.Text)
		}
	}
	o.body = o.head[start:]
}

// isLabel reports whether a cell names a state, or one of the header's columns.
func (o *outline) isLabel(c cell.Cell) bool {
	return o.want.IsState(c.Label()) || o.header != nil && slices.Contains(labelsOf(o.header.cells[1:]), c.Label())
}

// scan reads the whole body, and leaves out the notes that close it.
func (o *outline) scan() error {
	top, entries := o.body[0], 0
	var numbers []Entry
	o.body = nil
	err := o.each(o.width, func(r row) error {
		switch {
		case r.filled == 0 && !o.table.Declared:
			r.cells = nil
			o.blanks = append(o.blanks[:min(len(o.blanks), o.want.MaxRows)], r)
			return nil
		case r.line < top.line && !o.table.Declared:
			return nil
		}
		numbers = o.readNumbers(&r, numbers[:0])
		r.numbers, r.key = slices.Clone(numbers), kept(r.at(o.key))
		if len(o.body) < table.HeadRows {
			r = r.kept()
		} else {
			r.first, r.cells = kept(r.first), nil
		}
		o.body, entries = append(o.body, r), entries+len(numbers)+r.filled-r.values
		switch {
		case entries > o.want.MaxEntries+o.want.MaxRows+o.want.MaxCols:
			return ErrTooManyEntries
		case len(o.body) > o.want.MaxRows+table.HeadRows:
			return ErrTooTall
		}
		return nil
	})
	for last := len(o.body) - 1; last > 0 && !o.table.Declared && o.isClosingNote(o.body[last]); last-- {
		if r := o.body[last]; r.filled == o.width || r.values > 0 {
			o.Notef(r.line, "this line is mostly words, and was left out")
		}
		o.body = o.body[:last]
		o.blanks = slices.DeleteFunc(o.blanks, func(blank row) bool { return blank.line > o.body[last-1].line })
	}
	for _, r := range o.body[:min(len(o.body), table.HeadRows)] {
		for j, c := range r.cells {
			o.used[j] = o.used[j] || c.IsFilled()
		}
	}
	return err
}

// readNumbers appends the row's values that are not zero, and keeps the first fault among them.
func (o *outline) readNumbers(r *row, numbers []Entry) []Entry {
	for j := range r.cells[:r.extent] {
		c := &r.cells[j]
		if c.Kind == cell.Numeric && c.Number == 0 || j == o.key || len(o.skipped) > 0 && o.skipped[j] {
			continue
		}
		value, err := c.Value(o.want.BlankIsZero)
		if err != nil && r.fault == nil {
			r.fault = cellFault(r, j, err)
		}
		if value != 0 {
			numbers = append(numbers, Entry{Col: int32(j), Value: value})
		}
	}
	return numbers
}

func cellFault(r *row, j int, err error) error {
	return table.Faultf(r.line, "in cell %d, %v", j+1, err)
}

func (o *outline) isClosingNote(r row) bool {
	return 2*r.values < r.filled && isRemarkWord(r.first) && !o.isLabel(r.first)
}

// span returns the columns, from lead up to extent, outside which all rows are blank.
func span(rows []row) (lead, extent int) {
	if len(rows) > 0 {
		lead = rows[0].width
	}
	for _, r := range rows {
		if r.filled > 0 {
			lead, extent = min(lead, r.lead), max(extent, r.extent)
		}
	}
	return lead, extent
}
