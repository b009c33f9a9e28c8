package sheet

import (
	"math"
	"slices"
	"strings"

	"github.com/tdsde/tdsde/model/load/internal/cell"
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
func (o *outline) layouts() (layouts []layout) {
	if o.table.Declared && o.header == nil {
		return []layout{o.layout(nil, o.body, o.plainKey, 0, o.width)}
	}
	if o.header != nil {
		layouts = o.under(o.header, o.body)
		if len(layouts) > 0 && layouts[0].shift == 0 && (o.header.filled > 1 || o.table.Declared) {
			return layouts
		}
	}
	bare, top, below := o.bare(), &o.body[0], o.body[1:]
	if len(below) == 0 || !o.mayBeHeader(top, below) {
		return append(layouts, bare...)
	}
	headed := o.under(top, below)
	lead, _ := span(below)
	cornerIsWord := isWord(top.key) && !hasWordKeys(below)
	if top.lead > lead || cornerIsWord || top.width == below[0].width-1 {
		return slices.Concat(layouts, headed, bare)
	}
	// A file that can hold nothing but numbers has 0 or NaN in its corner.
	namesRows := slices.Equal(labelsOf(top.cells[top.lead+1:]), labelsOf(keysOf(below)))
	if len(headed) > 0 && o.want.Square && namesRows && hasFractions(below) {
		return append(layouts, headed[len(headed)-1])
	}
	return slices.Concat(layouts, bare[:1], headed, bare[1:])
}

// layout returns the one whose values are in the columns from left up to right, but for those with another role.
func (o *outline) layout(header *row, body []row, labelled bool, left, right int) layout {
	l := layout{header: header, body: body, labelled: labelled}
	for j := left; j < right; j++ {
		if !o.skipped[j] && (j != o.key || !labelled) {
			l.columns = append(l.columns, j)
		}
	}
	// Blank columns may part the numbers from a column of labels or remarks.
	isMargin := func(j int) bool { return header != nil && !header.at(j).IsFilled() && !o.used[j] && j < header.extent }
	for len(l.columns) > 0 && isMargin(l.right()-1) {
		l.columns = l.columns[:len(l.columns)-1]
	}
	return l
}

// extentOf returns the columns up to the last that holds the body's labels or numbers.
func (o *outline) extentOf(body []row) int {
	_, extent := span(body)
	for extent > 1 && (o.skipped[extent-1] || o.skipped[extent] && !o.used[extent-1]) {
		extent--
	}
	return extent
}

// lawSlack is how near to 1 a row of numbers must sum to pass for probabilities rather than labels.
const lawSlack = 0.0101

// mayBeHeader reports whether a row of numbers could name the columns.
func (o *outline) mayBeHeader(top *row, below []row) bool {
	var names []cell.Cell
	for j, c := range top.cells[top.lead:] {
		if j += top.lead; !o.skipped[j] && (j != o.key || !isWord(c)) {
			names = append(names, c)
		}
	}
	labels, rowLabels := labelsOf(names), labelsOf(keysOf(below))
	switch {
	case len(labels) == 0 || !distinct(labels):
		return false
	case cell.IsRun(labels) || len(labels) > 2 && cell.IsRun(labels[1:]) && o.want.Square:
		return true
	case len(labels) == 1:
		return false
	case o.want.Labelled && all(labels, o.want.IsState):
		return o.want.Vector
	}
	sum := 0.0
	for _, name := range names {
		sum += name.Number
	}
	integers := all(names, cell.Cell.IsInteger)
	shared := count(labels, func(label string) bool { return slices.Contains(rowLabels, label) })
	namesRows := 2*shared > len(labels) && (integers || !(math.Abs(sum-1) <= lawSlack))
	unlikeBody := integers && o.want.Square && !hasWordKeys(below) && hasFractions(below)
	return namesRows || unlikeBody
}

// under returns the layouts in which header names the columns. There are none if it is a title.
func (o *outline) under(header *row, body []row) []layout {
	lead, _ := span(body)
	extent := o.extentOf(body)
	mustLabel := o.plainKey || hasWordKeys(body)
	mayLabel := mustLabel || o.mayBeLabels(body, header)
	if l, ok := o.underShort(header, body); ok && mayLabel {
		return []layout{l}
	}
	right := header.extent
	lastHasNoHeading := header.width >= extent && right == extent-1
	if o.table.Declared || lastHasNoHeading && o.want.Square && (mayLabel || right-lead == len(body)) {
		right = max(right, extent) // it may hold totals
	}
	if header.lead <= lead && right < extent {
		return nil
	}
	left := min(lead, header.lead)
	plain, labelled := o.layout(header, body, false, left, right), o.layout(header, body, true, left, right)
	if len(labelled.columns) == 0 || left < o.key && !o.plainKey {
		return []layout{plain}
	}
	corner, next := header.at(o.key), header.at(labelled.columns[0])
	allStates := o.want.Square && len(plain.columns) == len(body)
	isLikeTheOthers := allStates || !o.want.Square && ofAKind(corner, next)
	headsLabels := slices.Contains(labelHeadings, header.heading(o.key)) && !isLikeTheOthers
	switch {
	case corner.Kind == cell.Blank && !mayLabel && header.first.IsValue():
		return nil
	case mustLabel || corner.Kind == cell.Blank || mayLabel && headsLabels:
		return []layout{labelled}
	case mayLabel && isWord(corner) && next.IsValue():
		return []layout{labelled, plain}
	case mayLabel:
		return []layout{plain, labelled}
	}
	return []layout{plain}
}

// underShort returns the layout whose header has no cell above the labels.
func (o *outline) underShort(header *row, body []row) (l layout, ok bool) {
	lead, _ := span(body)
	extent, words := o.extentOf(body), hasWordKeys(body)
	fillsTheRest := o.want.Square && header.filled == len(body) || o.skipped[header.width]
	isShort := header.extent < extent || words && header.width == body[0].width-1 && fillsTheRest
	headsLabels := slices.Contains(labelHeadings, header.heading(header.lead))
	hasCorner := headsLabels && header.width == body[0].width && header.filled > 1
	right := lead + 1 + header.extent - header.lead
	l = o.layout(nil, body, true, lead, right)
	l.header, l.shift, l.doubtful = header, lead+1-header.lead, !words && isWord(header.first)
	countsUp := len(body) > 2 && cell.IsRun(labelsOf(keysOf(body)))
	fits := header.lead <= lead && o.key == lead && right >= extent && (!l.doubtful || countsUp)
	return l, isShort && fits && !hasCorner && !o.table.Declared
}

// ofAKind reports whether two headings differ only in a number or a power, as f1 and f2 do.
func ofAKind(a, b cell.Cell) bool {
	stem := func(c cell.Cell) string { return strings.TrimRight(cell.Heading(c.Text), "0123456789^*²") }
	return stem(a) == stem(b)
}

// bare returns the layouts with no header. Blank columns at the edges are margins, unless the shape needs them.
func (o *outline) bare() []layout {
	lead, _ := span(o.body)
	extent := o.extentOf(o.body)
	from := func(left int, labelled bool) (layouts []layout) {
		for _, right := range []int{extent, o.width - 1, o.width} {
			if right >= extent {
				layouts = append(layouts, o.layout(nil, o.body, labelled, left, right))
			}
		}
		return layouts
	}
	labelled := from(lead, true)
	if (o.plainKey || hasWordKeys(o.body)) && extent > lead+1 {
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
		inside := slices.DeleteFunc(slices.Clone(o.blanks), func(r row) bool {
			return r.width < l.right() || l.header != nil && r.line < l.header.line
		})
		if !l.labelled && len(inside) > 0 {
			l.body = slices.Concat(l.body, inside)
			slices.SortFunc(l.body, func(a, b row) int { return a.line - b.line })
			longer = append(longer, l)
		}
	}
	return longer
}

// right returns the columns up to the last that holds values.
func (l layout) right() int {
	if len(l.columns) == 0 {
		return 0
	}
	return l.columns[len(l.columns)-1] + 1
}

// hasWordKeys reports whether the key column is words, rather than numbers with a mistake among them.
func hasWordKeys(body []row) bool { return 2*count(keysOf(body), isWord) > len(body) }

func hasFractions(body []row) bool {
	return slices.ContainsFunc(body, func(r row) bool { return slices.ContainsFunc(r.cells, cell.Cell.IsFraction) })
}

// mayBeLabels reports whether each row begins with a word, an integer or a name from the header, all its own.
func (o *outline) mayBeLabels(body []row, header *row) bool {
	isLabel := func(r row) bool {
		isHeading := func(c cell.Cell) bool { return c.Label() == r.key.Label() }
		return r.lead == o.key && (!r.key.IsFraction() || header != nil && slices.ContainsFunc(header.cells, isHeading))
	}
	return all(body, isLabel) && distinct(labelsOf(keysOf(body)))
}
