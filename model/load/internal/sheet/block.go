package sheet

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strconv"

	"github.com/tdsde/tdsde/model/load/internal/cell"
	"github.com/tdsde/tdsde/model/load/internal/table"
)

// An Entry is one cell of a matrix, or one line of a list.
type Entry struct {
	Row, Col int32
	Value    float64 // may be missing (NaN) or infinite, which is a fault only where it is used
}

// A Block is numbers in rows and columns, with their labels.
type Block struct {
	Rows, Cols           int
	RowLabels, ColLabels []string // nil when there are none
	// RowLabelsFrom and ColLabelsFrom say where those stand in the source.
	RowLabelsFrom, ColLabelsFrom string
	// RowsName and ColsName are what the source calls the rows and the columns as a whole, spelled as headings.
	RowsName, ColsName string
	Lines              []int   // of the rows, where they have lines
	HeaderLine         int     // 0 without one
	Entries            []Entry `json:"-"` // zeros left out, except in a list
}

// Line returns the line of a row, or 0.
func (b *Block) Line(row int) int {
	if row >= 0 && row < len(b.Lines) {
		return b.Lines[row]
	}
	return 0
}

// Block finds the block of numbers in the table.
func (s *Sheet) Block() (*Block, error) {
	if s.isTallerThan(s.want.MaxRows) {
		return nil, ErrTooTall
	}
	if err := s.checkDisplay(); err != nil {
		return nil, err
	}
	o, err := s.outline()
	if err != nil {
		return nil, err
	}
	o.sortColumns()
	if err := o.checkIsNoList(); err != nil {
		return nil, err
	}
	if err := o.scan(); err != nil {
		return nil, err
	}
	l := o.chooseLayout()
	b, err := o.label(l)
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(o.fill(b, l), o.checkDoubts(b, l)); err != nil {
		return nil, err
	}
	if !s.table.Declared || s.table.Header != nil {
		s.dropTotals(b)
	}
	return b, s.checkLabels(b)
}

// matlabDisplay matches the lines that MATLAB and Octave add to a matrix on the screen, which would pass for titles.
var matlabDisplay = regexp.MustCompile(`^(\d[\d.]*(?:[eE][-+]?\d+)? ?\*|Columns \d+ (?:through|and) \d+):? *$`)

func (s *Sheet) checkDisplay() error {
	for _, r := range s.head {
		if match := matlabDisplay.FindStringSubmatch(r.text()); match != nil {
			return table.Faultf(r.line, "%s belongs to MATLAB's display, which scales, splits and rounds a matrix; "+
				"save it with writematrix", cell.Excerpt(match[1]))
		}
	}
	return nil
}

// checkIsNoList refuses as a square what has the look of a list of transitions: it is
// narrow, and it begins several rows with one state, or has a column of probabilities.
func (o *outline) checkIsNoList() error {
	const listColumns = 8
	keys := slices.DeleteFunc(column(o.body, o.key), func(c cell.Cell) bool { return !c.IsFilled() })
	repeats := len(keys) > 2 && o.width > 2 && !distinct(labelsOf(keys))
	areStates := 2*count(keys, isWord) > len(keys) || len(keys) > o.width+1 && all(keys, cell.Cell.IsInteger)
	isProbability := func(c cell.Cell) bool { return cell.Heading(c.Text) == "probability" }
	hasProbabilities := o.header != nil && slices.ContainsFunc(o.header.cells, isProbability)
	if o.want.Square && o.width <= listColumns && (repeats && areStates || hasProbabilities) {
		return table.Faultf(o.body[0].line, "these rows are no square matrix; "+
			"if this is a list of transitions, head its columns from, to and probability, and any others action, "+
			"reward and done")
	}
	return nil
}

// label returns a layout's block, without its numbers.
func (o *outline) label(l layout) (*Block, error) {
	b := &Block{Rows: len(l.body), Cols: len(l.columns)}
	if b.Cols == 0 {
		return nil, table.Faultf(0, "no column of numbers was found; give at least one beside the labels")
	}
	for _, r := range l.body {
		b.Lines = append(b.Lines, r.line)
		if err := r.key.LabelFault(); err != nil && l.labelled {
			return nil, cellFault(&r, o.key, err)
		}
	}
	if l.labelled {
		b.RowLabels, b.RowLabelsFrom = labelsOf(keysOf(l.body)), o.columnName(nil, o.key)
		if l.shift == 0 {
			b.RowLabelsFrom, b.RowsName = o.columnName(l.header, o.key), l.header.heading(o.key)
		}
	}
	if l.header == nil {
		return b, nil
	}
	b.ColsName = cell.Heading(o.table.ColumnsName)
	if o.rowsName != "" { // pandas then has the name of the columns in the corner
		b.RowsName, b.ColsName = o.rowsName, b.RowsName
	}
	b.HeaderLine, b.ColLabelsFrom = l.header.line, "the header"
	if b.HeaderLine > 0 {
		b.ColLabelsFrom += " on line " + strconv.Itoa(b.HeaderLine)
	}
	for _, j := range l.columns {
		name := l.header.at(j - l.shift)
		if err := name.LabelFault(); err != nil && o.columnsAreMatched(b) {
			return nil, cellFault(l.header, j-l.shift, err)
		}
		b.ColLabels = append(b.ColLabels, name.Label())
	}
	return b, nil
}

// columnsAreMatched tells columns that are states or actions from features, whose names are not used.
func (s *Sheet) columnsAreMatched(b *Block) bool {
	return b.Cols > 1 && (s.want.Square || s.want.Vector)
}

// fill gives the block the numbers of its rows.
func (o *outline) fill(b *Block, l layout) error {
	places, total := map[int32]int32{}, 0
	for place, j := range l.columns {
		places[int32(j)] = int32(place)
	}
	for _, r := range l.body {
		total += len(r.numbers) + 1
	}
	b.Entries = make([]Entry, 0, total)
	for i := range l.body {
		r := &l.body[i]
		if err := cmp.Or(o.checkLength(r, l), r.fault); err != nil {
			return err
		}
		if !l.labelled && o.key < r.extent {
			value, err := r.key.Value(o.want.BlankIsZero)
			if err != nil {
				return cellFault(r, o.key, err)
			}
			r.numbers = slices.Insert(r.numbers, 0, Entry{Col: int32(o.key), Value: value})
		}
		for j := r.extent; j < l.right() && !o.want.BlankIsZero; j++ {
			r.numbers = append(r.numbers, Entry{Col: int32(j), Value: math.NaN()})
		}
		for _, e := range r.numbers {
			place, isValue := places[e.Col]
			switch {
			case isValue && e.Value != 0:
				b.Entries = append(b.Entries, Entry{int32(i), place, e.Value})
			case !isValue && !math.IsNaN(e.Value) && e.Value != 0:
				return table.Faultf(r.line, "cell %d is in a column with no heading; give it one", e.Col+1)
			}
		}
		r.numbers = nil
	}
	return nil
}

func (o *outline) checkLength(r *row, l layout) error {
	right := l.right()
	isLabelAlone := o.want.Square && l.labelled && r.width == o.key+1 // a state that is never left
	isShort := r.width < right && !isLabelAlone && !o.table.Ragged
	if last := r.extent - 1; isShort || last >= right && last != o.key && !o.skipped[last] {
		return table.Faultf(r.line, "this row has %d cells where %d are expected; "+
			"give every column a cell, and quote one that holds the delimiter", r.width, right)
	}
	return nil
}

// checkDoubts refuses a table whose first column of numbers may as well be labels, or the other way round.
func (o *outline) checkDoubts(b *Block, l layout) error {
	if o.want.Square {
		return nil
	}
	if l.header != nil && !l.labelled && l.header.first.IsValue() && !o.table.Declared {
		o.Notef(l.header.line, "there is one line more than expected, and this one was taken for a header, "+
			"as pandas writes it")
	}
	if o.want.Vector || b.Cols == 1 && !l.doubtful { // its shape has decided
		return nil
	}
	if l.header == nil {
		if !l.labelled && !o.table.Declared && o.numbersTheStates(b, 0) {
			o.Notef(0, "with no header, column 1 was taken for values; "+
				`if it numbers the states, add a header that calls it "state"`)
		}
		return nil
	}
	besideIndex := l.labelled && IsFrameIndex(l.header.heading(o.key))
	doubt := func(j int) error {
		wayOut := `head it "state" if it numbers them, or else remove the header`
		if l.labelled && !besideIndex && !l.doubtful {
			wayOut = "remove it if it numbers them, or else give it another heading"
		}
		return table.Faultf(l.header.line, "%s has a number for each state, "+
			"so it may number the states or hold values; %s",
			o.columnName(l.header, j), wayOut)
	}
	if l.doubtful {
		return doubt(o.key)
	}
	for place, j := range l.columns {
		heading := l.header.heading(j)
		standsFirst := place == 0 && (!l.labelled || besideIndex && slices.Contains(labelHeadings, heading))
		standsOut := standsFirst && !ofAKind(l.header.at(j), l.header.at(l.columns[1]))
		if (standsOut || counterHeading.MatchString(heading)) && o.numbersTheStates(b, place) {
			return doubt(j)
		}
	}
	return nil
}

// counterHeading matches what a column of serial numbers is called.
var counterHeading = regexp.MustCompile(`^(no_?|nr_?|index|id|.*_id)$`)

// numbersTheStates reports whether a column of a block counts its rows in some order, or names each by its state.
func (s *Sheet) numbersTheStates(b *Block, column int) bool {
	numbers := make([]float64, b.Rows)
	for _, e := range b.Entries {
		if int(e.Col) == column {
			numbers[e.Row] = e.Value
		}
	}
	slices.Sort(numbers)
	labels := make([]string, b.Rows)
	for i, number := range numbers {
		labels[i] = cell.Of(number).Label()
	}
	return b.Rows > 2 && (cell.IsRun(labels) || distinct(labels) && all(labels, s.want.IsState))
}

func (s *Sheet) checkLabels(b *Block) error {
	check := func(side string, labels []string, line func(i int) int) error {
		seen := make(map[string]bool, len(labels))
		for i, label := range labels {
			switch {
			case label == "":
				return table.Faultf(line(i), "a %s has no label, though others have; give it one", side)
			case seen[label]:
				return table.Faultf(line(i), "two %ss have the label %s; give each its own", side, cell.Excerpt(label))
			}
			seen[label] = true
		}
		return nil
	}
	if s.columnsAreMatched(b) {
		if err := check("column", b.ColLabels, func(int) int { return b.HeaderLine }); err != nil {
			return err
		}
	}
	return check("row", b.RowLabels, b.Line)
}
