package sheet

import (
	"slices"

	"github.com/tdsde/tdsde/model/load/internal/cell"
	"github.com/tdsde/tdsde/model/load/internal/each"
)

// A layout is one way to read a table. Where labels are numbers there are
// several, and the shape that is wanted decides.
type layout struct {
	header   *row // or nil
	shift    int  // how far left of its column a heading stands
	body     []row
	labelled bool  // the key column holds the rows' labels
	columns  []int // of values
	doubtful bool  // the header might as well be a title, and the labels values
}

// right returns the columns up to the last that holds values.
func (l layout) right() int {
	if len(l.columns) == 0 {
		return 0
	}
	return l.columns[len(l.columns)-1] + 1
}

// chooseLayout returns the likeliest layout that has the wanted shape, or else the likeliest.
func (o *outline) chooseLayout() layout {
	layouts := o.layouts()
	withBlanks := o.withBlankRows(layouts)
	candidates := slices.Concat(layouts, withBlanks)
	if !o.want.BlankIsZero {
		// A row of missing values must not be passed over for a header of numbers.
		candidates = slices.Concat(withBlanks, layouts)
	}
	for _, l := range candidates {
		if o.want.Fits(len(l.body), len(l.columns)) {
			return l
		}
	}
	return layouts[0]
}

// layouts returns the ways to read the table, the likeliest first.
func (o *outline) layouts() []layout {
	if o.table.Declared && o.header == nil {
		return []layout{o.layout(nil, o.body, o.plainKey, 0, o.width)}
	}
	var underWords []layout
	if o.header != nil {
		underWords = o.under(o.header, o.body)
		isNoTitle := o.header.filled > 1 || o.table.Declared
		if isNoTitle && len(underWords) > 0 && underWords[0].shift == 0 {
			return underWords
		}
	}
	return append(underWords, o.withoutWords()...)
}

// withoutWords returns the layouts that have no header, or the body's first row for one.
func (o *outline) withoutWords() []layout {
	bare := o.withoutHeader()
	top, below := &o.body[0], o.body[1:]
	if len(below) == 0 || !o.mayBeHeader(top, below) {
		return bare
	}
	headed := o.under(top, below)
	lead, _ := bounds(below)
	cornerIsBlank := top.lead > lead
	cornerIsWord := top.key.IsWord() && !hasWordKeys(below)
	cornerIsMissing := top.width == below[0].width-1
	if cornerIsBlank || cornerIsWord || cornerIsMissing {
		return slices.Concat(headed, bare)
	}
	// A file that can hold nothing but numbers has 0 or NaN in its corner.
	namesRows := slices.Equal(labelsOf(top.cells[top.lead+1:]), keysOf(below))
	if len(headed) > 0 && o.want.Square && namesRows && hasFractions(below) {
		return headed[len(headed)-1:]
	}
	return slices.Concat(bare[:1], headed, bare[1:])
}

// withoutHeader returns the layouts with none. Blank columns at the edges are margins, unless the shape needs them.
func (o *outline) withoutHeader() []layout {
	lead, extent := o.boundsOf(o.body)
	from := func(left int, labelled bool) (layouts []layout) {
		for _, right := range []int{extent, o.width - 1, o.width} {
			if right >= extent {
				layouts = append(layouts, o.layout(nil, o.body, labelled, left, right))
			}
		}
		return layouts
	}
	labelled := from(lead, true)
	if o.mustBeLabels(o.body) && extent > lead+1 {
		return labelled
	}
	layouts := from(lead, false)
	if lead > 0 {
		layouts = slices.Insert(layouts, 1, from(0, false)...)
	}
	if o.mayBeLabels(o.body, nil) {
		layouts = append(layouts, labelled...)
	}
	return layouts
}

// withBlankRows returns the layouts in which the lines of blank cells are rows of the table.
func (o *outline) withBlankRows(layouts []layout) (longer []layout) {
	for _, l := range layouts {
		inside := each.Where(o.blanks, func(r row) bool {
			isBelowHeader := l.header == nil || r.line >= l.header.line
			return isBelowHeader && r.width >= l.right()
		})
		if !l.labelled && len(inside) > 0 {
			l.body = slices.Concat(l.body, inside)
			slices.SortFunc(l.body, func(a, b row) int { return a.line - b.line })
			longer = append(longer, l)
		}
	}
	return longer
}

// layout returns the one whose values are in the columns from left up to right, but for those with another role.
func (o *outline) layout(header *row, body []row, labelled bool, left, right int) layout {
	l := layout{header: header, body: body, labelled: labelled}
	for j := left; j < right; j++ {
		holdsLabels := labelled && j == o.key
		if !o.skipped[j] && !holdsLabels {
			l.columns = append(l.columns, j)
		}
	}
	// Blank columns may part the numbers from a column of labels or remarks.
	isGap := func(j int) bool { return j < header.extent && !header.at(j).IsFilled() && !o.used[j] }
	for header != nil && len(l.columns) > 0 && isGap(l.right()-1) {
		l.columns = l.columns[:len(l.columns)-1]
	}
	return l
}

// boundsOf is bounds, less any last columns of remarks and the blank one before them.
func (o *outline) boundsOf(body []row) (lead, extent int) {
	lead, extent = bounds(body)
	for ; extent > 1; extent-- {
		last := extent - 1
		isGap := !o.used[last] && o.skipped[last+1]
		if !o.skipped[last] && !isGap {
			break
		}
	}
	return lead, extent
}

// hasWordKeys reports whether the key column is words, rather than numbers with a mistake among them.
func hasWordKeys(body []row) bool { return each.Most(body, func(r row) bool { return r.key.IsWord() }) }

func hasFractions(body []row) bool {
	return slices.ContainsFunc(body, func(r row) bool { return slices.ContainsFunc(r.cells, cell.Cell.IsFraction) })
}

func (o *outline) mustBeLabels(body []row) bool { return o.plainKey || hasWordKeys(body) }

// mayBeLabels reports whether each row begins with a word, an integer or a name from the header, all its own.
func (o *outline) mayBeLabels(body []row, header *row) bool {
	var headings []string
	if header != nil {
		headings = labelsOf(header.cells)
	}
	beginsWithLabel := func(r row) bool {
		mayLabel := !r.key.IsFraction() || slices.Contains(headings, r.key.Label())
		return mayLabel && r.lead == o.key
	}
	return each.All(body, beginsWithLabel) && distinct(keysOf(body))
}
