package sheet

import (
	"regexp"
	"slices"
	"strings"

	"github.com/tdsde/tdsde/model/load/internal/cell"
)

// A row sums up one line, so that the layout can be found without holding every cell.
type row struct {
	line   int
	width  int      // cells, blank or not
	lead   int      // blank cells before the first that is not
	extent int      // cells up to the last that is not blank
	filled int      // cells that are not blank
	digits int      // cells that hold a digit, other than the first filled
	first  string   // the first cell that is not blank
	cells  []string // kept only in the head
}

// An outline is a sheet's rows, sorted into their roles.
type outline struct {
	header  *row  // a line of words above the numbers, or nil
	body    []row // its first row may yet be a header of numbers
	blanks  []row // lines of blank cells, which may be rows of the table
	width   int   // of most lines that hold numbers
	entries int   // about how many cells are not zero
}

// scan sums up the lines, and takes all that are not blank for the body.
func (s *Sheet) scan() (*outline, error) {
	o := &outline{}
	err := s.each(func(line int, cells []string) error {
		r := row{line: line, width: len(cells), extent: extent(cells), filled: countFilled(cells)}
		if r.filled == 0 {
			if len(o.blanks) < s.want.MaxSide {
				o.blanks = append(o.blanks, r)
			}
			return nil
		}
		r.lead = slices.IndexFunc(cells, isFilled)
		r.first = strings.Clone(cells[r.lead])
		for _, text := range cells[r.lead+1:] {
			digit, nonzero := digitsOf(text)
			r.digits += digit
			o.entries += nonzero
		}
		if !s.want.BlankIsZero {
			o.entries += r.width - r.filled
		}
		if len(o.body) < headLines {
			r.cells = slices.Clone(cells)
		}
		o.body = append(o.body, r)
		switch {
		case o.entries > s.want.MaxEntries+s.want.MaxSide:
			return ErrTooManyEntries
		case max(len(o.body), r.extent) > s.want.MaxSide+headLines:
			return ErrTooLarge
		}
		return nil
	})
	return o, err
}

// digitsOf counts a cell, as 0 or 1, if it has a digit and if it has one other than 0.
func digitsOf(text string) (digit, nonzero int) {
	for i := range len(text) {
		if c := text[i]; '1' <= c && c <= '9' {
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
	for i, text := range r.cells {
		switch {
		case text == "" || i == r.lead:
		case cell.IsValue(text):
			values++
		default:
			words++
		}
		fractional = fractional || cell.IsNumber(text) && !cell.IsInteger(text)
	}
	return values, words, fractional
}

var mistypedNumber = regexp.MustCompile(`^[-+.,()]*\d[-+.,()\d]*$`)

// holdsNumbers tells a row of the matrix, even one with a mistake, from a title or a header of words.
func (r *row) holdsNumbers(width int) bool {
	values, words, fractional := r.census()
	if cell.IsValue(r.first) || mistypedNumber.MatchString(r.first) {
		return words == 0 || fractional
	}
	mostlyNumbers := values > 0 && (words == 0 || fractional && values >= words)
	asWide := r.width >= width || r.width == width-1 && r.filled > 2
	return mostlyNumbers && asWide && r.extent <= width
}

func (r *row) isHeading(width int) bool {
	values, words, _ := r.census()
	return values == 0 && words > 0 && !cell.IsValue(r.first) && r.filled >= width-1
}

// usualWidth returns the commonest width of the first lines that hold a value.
func usualWidth(rows []row) int {
	counts, usual := map[int]int{}, 0
	for _, r := range rows {
		if slices.ContainsFunc(r.cells, cell.IsValue) {
			counts[r.width]++
			if counts[r.width] >= counts[usual] {
				usual = r.width
			}
		}
	}
	return usual
}

// outline finds where the numbers begin and end, and the header above them.
func (s *Sheet) outline() (*outline, error) {
	o, err := s.scan()
	if err != nil {
		return nil, err
	}
	rows := o.body
	o.width = usualWidth(rows)
	for start := range min(len(rows), headLines) {
		if !s.beginsBody(rows, start, o.width) {
			continue
		}
		o.body = rows[start:]
		s.findHeader(o, rows[:start])
		for len(o.body) > 1 && s.isFootnote(o, o.body[len(o.body)-1]) {
			o.body = o.body[:len(o.body)-1]
		}
		return o, nil
	}
	return nil, faultf(0, "no row of numbers was found; give one row a line, with its cells parted by commas, semicolons, tabs or spaces")
}

// beginsBody reports whether rows[i] is a row of numbers, given that none above it is.
func (s *Sheet) beginsBody(rows []row, i, width int) bool {
	r, above, below := &rows[i], rows[:i], rows[i+1:]
	if s.isRowOfState(r, width) {
		return true
	}
	// A note like "year,2024" has the form of a row, but stands above the header.
	isHeading := func(other row) bool { return other.isHeading(width) }
	headerFollows := len(below) > 0 && isHeading(below[0]) && !slices.ContainsFunc(above, isHeading)
	isNote := !cell.IsValue(r.first) && r.filled == 2 && headerFollows
	return r.holdsNumbers(width) && !isNote && !s.namesStates(r, below)
}

// namesStates reports whether a line is a header in which only some labels look like values, as 50/50 and NA do.
func (s *Sheet) namesStates(r *row, below []row) bool {
	labels := firstCells(below)
	return slices.ContainsFunc(r.cells[r.lead+1:], func(text string) bool {
		return text != "" && !cell.IsValue(text) && (s.want.IsState(text) || slices.Contains(labels, text))
	})
}

// isRowOfState reports whether a line begins with a state's label and, unlike a
// header of states, goes on with something else.
func (s *Sheet) isRowOfState(r *row, width int) bool {
	beginsWithState := r.lead == 0 && !cell.IsValue(r.first) && s.want.IsState(r.first)
	return beginsWithState && r.width == width && r.digits > 0 && !slices.ContainsFunc(r.cells[1:], s.want.IsState)
}

// findHeader takes the last line above the numbers that names all their columns,
// or all but the first. Any line below it that names a state is a row of blanks.
func (s *Sheet) findHeader(o *outline, above []row) {
	lead, extent := span(o.body[:min(len(o.body), headLines)])
	widest := o.width + 1
	if s.delimiter == ' ' {
		widest = o.width // a longer line is a title
	}
	for i := len(above) - 1; i >= 0 && o.header == nil; i-- {
		r := &above[i]
		isLabelAlone := r.filled == 1 && r.width > 1 && r.lead == lead
		isRowOfBlanks := isLabelAlone && i > 0 && above[i-1].filled > 1
		namesColumns := r.filled >= max(1, extent-lead-1) || r.filled > 1 && r.width == o.width && r.extent == extent-1
		if namesColumns && r.extent <= widest && !isRowOfBlanks {
			o.header = r
		}
	}
	for i, r := range slices.Backward(above) {
		if &above[i] == o.header || r.filled != 1 || !s.isLabel(o, r.first) {
			break
		}
		o.body = slices.Insert(slices.Clip(o.body), 0, r)
	}
}

// isLabel reports whether text names a state, or one of the header's columns.
func (s *Sheet) isLabel(o *outline, text string) bool {
	return s.want.IsState(text) || o.header != nil && slices.Contains(o.header.cells[1:], text)
}

func (s *Sheet) isFootnote(o *outline, r row) bool {
	onlyWords := !cell.IsValue(r.first) && r.digits == 0 && !slices.ContainsFunc(r.cells, cell.IsValue)
	return onlyWords && !s.isLabel(o, r.first) && (r.filled == 1 || r.width != o.width)
}

// span returns the columns, from lead up to extent, outside which all rows are blank.
func span(rows []row) (lead, extent int) {
	lead = rows[0].lead
	for _, r := range rows {
		lead, extent = min(lead, r.lead), max(extent, r.extent)
	}
	return lead, extent
}
