package sheet

import (
	"regexp"
	"slices"

	"github.com/tdsde/tdsde/model/load/internal/cell"
	"github.com/tdsde/tdsde/model/load/internal/each"
	"github.com/tdsde/tdsde/model/load/internal/fault"
)

// An outline is a sheet's rows and columns, sorted into their roles.
type outline struct {
	*Sheet
	width  int   // of most rows that hold numbers
	header *row  // a row of words above the numbers, or nil
	body   []row // its first row may yet be a header of numbers
	// rowsName stands alone on a line below the header, as pandas writes the name of an index.
	rowsName string
	blanks   []row // rows of blank cells, which may belong to the body

	// key is the column that holds the labels if there are any, and plainKey says that there plainly are.
	key      int
	plainKey bool
	wordy    map[int]bool // the columns of the head that have more words than values
	skipped  map[int]bool // the columns of remarks, and spare indexes
	used     map[int]bool // the columns in which the body has a cell
}

// outline finds the header and the body in the head of the table.
func (s *Sheet) outline() (*outline, error) {
	o := &outline{Sheet: s, wordy: map[int]bool{}, skipped: map[int]bool{}, used: map[int]bool{}}
	if s.table.Declared && len(s.head) > 0 {
		o.header, o.body = s.declaredHeader(), s.head
		o.width = s.head[0].width
		return o, nil
	}
	withValues := each.Where(s.head, hasValues)
	o.width = usualWidth(withValues)
	usual := each.Where(withValues, func(r row) bool { return r.width == o.width })
	for j := range o.width {
		cells := column(usual, j)
		o.wordy[j] = each.Count(cells, isPlainWord) > each.Count(cells, cell.Cell.IsValue)
	}
	for i := range s.head {
		if o.holdsNumbers(&s.head[i]) && !o.isTitle(i) && !o.namesStates(i) {
			o.divide(i)
			return o, nil
		}
	}
	return nil, fault.At(0,
		"no row of numbers was found; give one row a line, with its cells parted by commas, semicolons, tabs or spaces")
}

func usualWidth(rows []row) (usual int) {
	counts := map[int]int{}
	for _, r := range rows {
		counts[r.width]++
		if counts[r.width] >= counts[usual] {
			usual = r.width
		}
	}
	return usual
}

func (s *Sheet) declaredHeader() *row {
	if s.table.Header == nil {
		return nil
	}
	parse := func(name string) cell.Cell { return cell.Parse(name, cell.Point) }
	return new(newRow(0, each.Map(s.table.Header, parse)))
}

var mistypedNumber = regexp.MustCompile(`^[-+.,()]*\d[-+.,()\d]*$`)

// holdsNumbers tells a row of the body, even one with a mistake, from a title or a header of words.
func (o *outline) holdsNumbers(r *row) bool {
	values, strayWords := 0, 0 // after the first cell, which may be a label
	for j := r.lead + 1; j < r.extent; j++ {
		belongs := o.wordy[j] && r.width == o.width
		if c := r.cells[j]; c.IsValue() {
			values++
		} else if c.IsWord() && !belongs {
			strayWords++
		}
	}
	hasFraction := slices.ContainsFunc(r.cells, cell.Cell.IsFraction) // which a title or a header seldom has
	if r.first.IsValue() || mistypedNumber.MatchString(r.first.Text) {
		return strayWords == 0 || hasFraction
	}
	wordsAreMistakes := strayWords == 0 || hasFraction && values >= strayWords
	lacksOneCell := r.width == o.width-1 && r.filled > 2
	isAsWide := r.width >= o.width || lacksOneCell
	return values > 0 && wordsAreMistakes && isAsWide && r.extent <= o.width
}

// isTitle reports whether a row of the head is like "year,2024", which has the form of a row but stands just above
// the header.
func (o *outline) isTitle(i int) bool {
	isHeader := func(r row) bool { return r.values == 0 && r.filled >= max(2, o.width-1) }
	isPair := o.head[i].first.IsWord() && o.head[i].filled == 2
	headerFollows := slices.IndexFunc(o.head[i+1:], isHeader) == 0
	return isPair && headerFollows && !slices.ContainsFunc(o.head[:i], isHeader)
}

// namesStates reports whether a row of the head is a header of which some labels look like values, as 50/50 and NA do.
func (o *outline) namesStates(i int) bool {
	r := &o.head[i]
	for j := r.lead + 1; j < r.extent; j++ {
		if c := r.cells[j]; !o.wordy[j] && c.IsWord() && o.isStateOf(o.head[i+1:], c) {
			return true
		}
	}
	return isStateHeading(r.first) && !o.want.IsState(r.first.Text) && !o.want.Square
}

// isStateOf reports whether a cell names a known state, or begins one of the rows.
func (o *outline) isStateOf(rows []row, c cell.Cell) bool {
	label := c.Label()
	return o.want.IsState(label) || slices.ContainsFunc(rows, func(r row) bool { return r.first.Label() == label })
}

// divide parts the head into titles, the header, what stands below that, and the body. Start is the first row of
// numbers.
func (o *outline) divide(start int) {
	at := o.findHeader(start)
	if at >= 0 {
		o.header = &o.head[at]
	}
	// A row that begins with a state belongs to the body, though it holds no number.
	isStateWithoutNumbers := func(r row) bool { return o.isLabel(r.first) && (o.header != nil || r.filled == 1) }
	for start > at+1 && isStateWithoutNumbers(o.head[start-1]) {
		start--
	}
	o.body = o.head[start:]
	if o.header == nil {
		return
	}
	for _, r := range o.head[at+1 : start] {
		if r.filled > 1 {
			o.Notef(r.line, "this line holds no numbers, and was left out; units are not applied")
		} else {
			o.rowsName = cell.Heading(r.first.Text)
		}
	}
}

// findHeader returns the row above start that names all the body's columns, or all but the first; or else −1.
// Of several it takes the one that names most states, or has the heading state, or else the last.
func (o *outline) findHeader(start int) int {
	body := o.head[start:]
	lead, extent := bounds(body)
	isState := func(c cell.Cell) bool { return c.IsWord() && o.isStateOf(body, c) }
	best, bestScore := -1, 0
	for i, r := range o.head[:start] {
		followsHeader := i > 0 && o.head[i-1].filled > 1
		isLabelAlone := r.filled == 1 && r.width > 1 && r.lead == lead
		namesAll := r.filled >= extent-lead-1
		namesSome := r.filled > 1 && r.width == o.width
		if isLabelAlone && followsHeader || r.extent > o.width {
			continue
		}
		score := each.Count(r.cells, isStateHeading) + each.Count(r.cells[r.lead+1:], isState)
		if (namesAll || namesSome) && score >= bestScore {
			best, bestScore = i, score
		}
	}
	return best
}

// isLabel reports whether a cell names a state, or one of the header's columns.
func (o *outline) isLabel(c cell.Cell) bool {
	headsColumn := o.header != nil && slices.Contains(labelsOf(o.header.cells[1:]), c.Label())
	return headsColumn || o.want.IsState(c.Label())
}
