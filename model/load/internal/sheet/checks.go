package sheet

import (
	"regexp"
	"slices"
	"strings"

	"github.com/tdsde/tdsde/model/load/internal/cell"
	"github.com/tdsde/tdsde/model/load/internal/each"
	"github.com/tdsde/tdsde/model/load/internal/fault"
)

// matlabDisplay matches the lines that MATLAB and Octave add to a matrix on the screen, which would pass for titles.
var matlabDisplay = regexp.MustCompile(`^(\d[\d.]*(?:[eE][-+]?\d+)? ?\*|Columns \d+ (?:through|and) \d+):? *$`)

func (s *Sheet) checkDisplay() error {
	const few = 5 // cells, which is more than such a line has
	for _, r := range s.head {
		texts := each.Map(r.cells[r.lead:min(r.extent, r.lead+few)], func(c cell.Cell) string { return c.Text })
		if match := matlabDisplay.FindStringSubmatch(strings.Join(texts, " ")); match != nil {
			return fault.At(r.line, "%s belongs to MATLAB's display, which scales, splits and rounds a matrix; "+
				"save it with writematrix", cell.Excerpt(match[1]))
		}
	}
	return nil
}

// checkIsNoList refuses as a square what has the look of a list of transitions: it is
// narrow, and it begins several rows with one state, or has a column of probabilities.
func (o *outline) checkIsNoList() error {
	const listColumns = 8
	if !o.want.Square || o.width > listColumns {
		return nil
	}
	keys := each.Where(column(o.body, o.key), cell.Cell.IsFilled)
	repeats := len(keys) > 2 && o.width > 2 && !distinct(labelsOf(keys))
	areManyIntegers := len(keys) > o.width+1 && each.All(keys, cell.Cell.IsInteger)
	areStates := each.Most(keys, cell.Cell.IsWord) || areManyIntegers
	isProbability := func(c cell.Cell) bool { return cell.Heading(c.Text) == "probability" }
	hasProbabilities := o.header != nil && slices.ContainsFunc(o.header.cells, isProbability)
	if repeats && areStates || hasProbabilities {
		return fault.At(o.body[0].line, "these rows are no square matrix; if this is a list of transitions, "+
			"head its columns from, to and probability, and any others action, reward and done")
	}
	return nil
}

func (o *outline) checkLength(r *row, l layout) error {
	right, last := l.right(), r.extent-1
	isLabelAlone := o.want.Square && l.labelled && r.width == o.key+1 // a state that is never left
	isShort := r.width < right && !isLabelAlone && !o.table.Ragged
	isLong := last >= right && last != o.key && !o.skipped[last]
	if isShort || isLong {
		return fault.At(r.line, "this row has %d cells where %d are expected; "+
			"give every column a cell, and quote one that holds the delimiter", r.width, right)
	}
	return nil
}

// checkDoubts refuses a table with a column of numbers that may as well be labels, or the other way round.
func (o *outline) checkDoubts(b *Block, l layout) error {
	if o.want.Square {
		return nil
	}
	guessedNoLabels := !l.labelled && !o.table.Declared
	if guessedNoLabels && l.header != nil && l.header.first.IsValue() {
		o.Notef(l.header.line, "there is one line more than expected, and this one was taken for a header, "+
			"as pandas writes it")
	}
	if o.want.Vector || b.Cols == 1 && !l.doubtful { // its shape has decided
		return nil
	}
	if l.header == nil {
		if guessedNoLabels && o.numbersTheStates(b, 0) {
			o.Notef(0, "with no header, column 1 was taken for values; "+
				`if it numbers the states, add a header that calls it "state"`)
		}
		return nil
	}
	const (
		doubt    = "%s has a number for each state, so it may number the states or hold values; %s"
		headIt   = `head it "state" if it numbers them, or else remove the header`
		removeIt = "remove it if it numbers them, or else give it another heading"
	)
	if l.doubtful {
		return fault.At(l.header.line, doubt, o.columnName(l.header, o.key), headIt)
	}
	besideIndex := l.labelled && IsFrameIndex(l.header.heading(o.key))
	wayOut := headIt
	if l.labelled && !besideIndex {
		wayOut = removeIt
	}
	for place, j := range l.columns {
		mayLabel := !l.labelled || besideIndex && l.header.headsLabels(j)
		standsOut := place == 0 && mayLabel && !ofAKind(l.header.at(j), l.header.at(l.columns[1]))
		isSuspect := standsOut || counterHeading.MatchString(l.header.heading(j))
		if isSuspect && o.numbersTheStates(b, place) {
			return fault.At(l.header.line, doubt, o.columnName(l.header, j), wayOut)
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
	labels := labelsOf(each.Map(numbers, cell.Of))
	areStates := distinct(labels) && each.All(labels, s.want.IsState)
	return b.Rows > 2 && (cell.CountsUp(labels) || areStates)
}

// checkLabels refuses labels that are missing or repeated.
func (s *Sheet) checkLabels(b *Block) error {
	check := func(side string, labels []string, line func(i int) int) error {
		seen := make(map[string]bool, len(labels))
		for i, label := range labels {
			switch {
			case label == "":
				return fault.At(line(i), "a %s has no label, though others have; give it one", side)
			case seen[label]:
				return fault.At(line(i), "two %ss have the label %s; give each its own", side, cell.Excerpt(label))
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
