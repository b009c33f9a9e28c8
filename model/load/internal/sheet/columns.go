package sheet

import (
	"slices"
	"strconv"

	"github.com/tdsde/tdsde/model/load/internal/cell"
)

// Headings of columns of labels. The first kind holds states wherever it stands. The second is a data
// frame's own index. The third holds labels if it comes first, and its cells can be labels.
var (
	stateHeadings      = []string{"state", "states", "state_id"}
	frameIndexHeadings = []string{"", "index", "level_0", "unnamed:_0"}
	labelHeadings      = slices.Concat(stateHeadings, frameIndexHeadings,
		[]string{"s", "from", "from/to", `from\to`, "id", "label", "name", "row"})
)

func isStateHeading(heading string) bool { return slices.Contains(stateHeadings, heading) }

// IsFrameIndex reports whether a heading is that of a data frame's own index, which says nothing.
func IsFrameIndex(heading string) bool {
	return slices.Contains(frameIndexHeadings, cell.Heading(heading))
}

// headings returns the row that names the columns as they stand, or nil, and the rows of the head below it.
func (o *outline) headings() (*row, []row) {
	rows := slices.DeleteFunc(slices.Clone(o.body), func(r row) bool { return r.values == 0 })
	switch top := &o.body[0]; {
	case len(rows) == 0:
		return o.header, o.body
	case o.header != nil && o.header.width == o.width:
		return o.header, rows
	case o.header == nil && len(rows) > 1 && !o.table.Declared && o.mayHeadWords(top, rows[1:]):
		return top, rows[1:]
	}
	return nil, rows
}

// mayHeadWords reports whether a row of numbers differs from those below it in where its words are.
func (o *outline) mayHeadWords(top *row, below []row) bool {
	for j, c := range top.cells {
		if c.IsValue() && all(column(below, j), isWord) || isWord(c) && isStateHeading(cell.Heading(c.Text)) {
			return true
		}
	}
	return false
}

// sortColumns finds the key column, and those to be skipped: remarks, and any index beside the labels.
func (o *outline) sortColumns() {
	header, rows := o.headings()
	lead, extent := span(rows)
	o.key = lead
	if o.table.Declared && o.table.Header == nil { // an array, whose columns all hold numbers
		o.key, o.plainKey = 0, o.table.Index > 0
		return
	}
	isWords := func(j int) bool {
		cells := column(rows, j)
		return slices.ContainsFunc(cells, isRemarkWord) && !slices.ContainsFunc(cells, cell.Cell.IsValue)
	}
	isFullOfWords := func(j int) bool { return isWords(j) && 2*count(column(rows, j), isWord) > len(rows) }
	labels := func(j int) []string { return labelsOf(column(rows, j)) }
	// Among a square's columns, one of numbers may be that of a state which is called "state".
	isOfState := func(j int) bool {
		return o.want.Square && (o.isStateOf(rows, header.at(j)) || !all(column(rows, j), cell.Cell.IsInteger))
	}
	// The first of these rules that finds a column finds the labels.
	for _, isLabels := range []func(j int) bool{
		func(j int) bool { return isFullOfWords(j) && slices.ContainsFunc(labels(j), o.want.IsState) },
		func(j int) bool { return isStateHeading(header.heading(j)) && (isWords(j) || !isOfState(j)) },
		func(j int) bool { return j < o.table.Index && !IsFrameIndex(header.heading(j)) },
		func(j int) bool { return isFullOfWords(j) && (j == lead || o.want.Square && distinct(labels(j))) },
		func(j int) bool {
			return isFullOfWords(j) && o.want.Labelled && o.table.Index == 0 && distinct(labels(j))
		},
		func(j int) bool { return j < o.table.Index },
	} {
		for j := 0; j < extent && !o.plainKey; j++ {
			if isLabels(j) {
				o.key, o.plainKey = j, true
			}
		}
	}
	for j := range extent {
		heading := header.heading(j)
		isIndex := j == lead && IsFrameIndex(heading) && header != nil && all(column(rows, j), cell.Cell.IsInteger)
		isHeadedAsLabels := isStateHeading(heading) || j == lead && heading == "id"
		isOtherLabels := j < o.table.Index || isHeadedAsLabels && !o.want.Square
		switch {
		case j == o.key:
		case o.plainKey && isIndex:
			o.skipped[j] = true
		case o.plainKey && isOtherLabels:
			o.skip(header, j, "labels too")
		case isFullOfWords(j) || isWords(j) && j == extent-1:
			o.skip(header, j, "words")
		}
	}
}

func (o *outline) skip(header *row, j int, content string) {
	o.skipped[j] = true
	o.Notef(0, "%s holds %s, and was left out", o.columnName(header, j), content)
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
