package sheet

import (
	"slices"
	"strconv"

	"github.com/tdsde/tdsde/model/load/internal/cell"
	"github.com/tdsde/tdsde/model/load/internal/each"
)

// Headings of columns of labels. The first kind holds states wherever it stands. The second is a data
// frame's own index. The third holds labels if it comes first, and its cells can be labels.
var (
	stateHeadings      = []string{"state", "states", "state_id"}
	frameIndexHeadings = []string{"", "index", "level_0", "unnamed:_0"}
	labelHeadings      = slices.Concat(stateHeadings, frameIndexHeadings,
		[]string{"s", "from", "from/to", `from\to`, "id", "label", "name", "row"})
)

func isStateHeading(c cell.Cell) bool { return slices.Contains(stateHeadings, cell.Heading(c.Text)) }

// headsLabels reports whether a column has a heading of any of those kinds.
func (r *row) headsLabels(j int) bool { return slices.Contains(labelHeadings, r.heading(j)) }

// IsFrameIndex reports whether a heading is that of a data frame's own index, which says nothing.
func IsFrameIndex(heading string) bool {
	return slices.Contains(frameIndexHeadings, cell.Heading(heading))
}

// sortColumns finds the key column, and those to be skipped: remarks, and any index beside the labels.
func (o *outline) sortColumns() {
	if o.table.Declared && o.table.Header == nil { // an array, whose columns all hold numbers
		o.plainKey = o.table.Index > 0
		return
	}
	header, rows := o.headings()
	lead, extent := bounds(rows)
	columns := make([]profile, extent)
	for j := range columns {
		columns[j] = o.profileOf(header, rows, j)
		columns[j].isFirst = j == lead
	}
	o.key = lead
	if j := o.findLabels(columns); j >= 0 {
		o.key, o.plainKey = j, true
	}
	for j, c := range columns {
		isSpareIndex := c.isFirst && header != nil && IsFrameIndex(c.heading) && c.allIntegers
		headedAsLabels := c.headedState || c.isFirst && c.heading == "id"
		holdsLabels := c.inIndex || headedAsLabels && !o.want.Square
		switch {
		case j == o.key:
			continue
		case o.plainKey && isSpareIndex:
		case o.plainKey && holdsLabels:
			o.Notef(0, "%s holds labels too, and was left out", o.columnName(header, j))
		case c.mostlyWords, c.onlyWords && j == extent-1:
			o.Notef(0, "%s holds words, and was left out", o.columnName(header, j))
		default:
			continue
		}
		o.skipped[j] = true
	}
}

// headings returns the row that names the columns as they stand, or nil, and the rows of the head below it.
func (o *outline) headings() (*row, []row) {
	rows := each.Where(o.body, hasValues)
	switch top := &o.body[0]; {
	case len(rows) == 0:
		return o.header, o.body
	case o.header != nil && o.header.width == o.width:
		return o.header, rows
	case o.header == nil && len(rows) > 1 && headsWords(top, rows[1:]):
		return top, rows[1:]
	}
	return nil, rows
}

// headsWords reports whether a row of numbers has one above a column of words, or has the heading state.
func headsWords(top *row, below []row) bool {
	for j, c := range top.cells {
		if c.IsValue() && each.All(column(below, j), cell.Cell.IsWord) || isStateHeading(c) {
			return true
		}
	}
	return false
}

// A profile is what the head shows of a column.
type profile struct {
	heading     string
	labels      []string
	isFirst     bool // that is not blank
	inIndex     bool // of a data frame
	onlyWords   bool // and blanks
	mostlyWords bool // and the rest blank
	allIntegers bool
	headedState bool // and not because a state is called "state"
}

func (o *outline) profileOf(header *row, rows []row, j int) profile {
	cells := column(rows, j)
	c := profile{
		heading:     header.heading(j),
		labels:      labelsOf(cells),
		inIndex:     j < o.table.Index,
		onlyWords:   slices.ContainsFunc(cells, isPlainWord) && !slices.ContainsFunc(cells, cell.Cell.IsValue),
		allIntegers: each.All(cells, cell.Cell.IsInteger),
		headedState: isStateHeading(header.at(j)),
	}
	c.mostlyWords = c.onlyWords && each.Most(cells, cell.Cell.IsWord)
	if c.headedState && o.want.Square && !c.onlyWords {
		c.headedState = c.allIntegers && !o.isStateOf(rows, header.at(j))
	}
	return c
}

// findLabels returns the column that the first of these rules finds, or −1.
func (o *outline) findLabels(columns []profile) int {
	mayLabel := func(c profile) bool { return c.mostlyWords && distinct(c.labels) }
	for _, holdsLabels := range []func(c profile) bool{
		func(c profile) bool { return c.mostlyWords && slices.ContainsFunc(c.labels, o.want.IsState) },
		func(c profile) bool { return c.headedState },
		func(c profile) bool { return c.inIndex && !IsFrameIndex(c.heading) },
		func(c profile) bool { return c.mostlyWords && c.isFirst },
		func(c profile) bool { return o.want.Square && mayLabel(c) },
		func(c profile) bool { return c.inIndex },
		func(c profile) bool { return o.want.Labelled && mayLabel(c) },
	} {
		if j := slices.IndexFunc(columns, holdsLabels); j >= 0 {
			return j
		}
	}
	return -1
}

// columnName names a column in a message.
func (s *Sheet) columnName(header *row, j int) string {
	name := "column " + strconv.Itoa(j+1)
	switch heading := header.at(j).Label(); {
	case j < s.table.Index:
		return "the index"
	case heading == "":
		return name
	case s.table.Declared:
		return "the column " + cell.Excerpt(heading)
	default:
		return name + " (" + cell.Excerpt(heading) + ")"
	}
}
