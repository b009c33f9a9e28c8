package load

import (
	"slices"
	"strconv"
	"strings"
)

// A layout is one way to read a table. Where labels are numbers there are
// several, and the shape that is expected decides.
type layout struct {
	header   *row     // or nil
	names    []string // of the columns of values, from the header
	body     []row
	labelled bool // column left−1 holds the rows' labels
	left     int  // the first column of values
	cols     int
	doubtful bool // the labels might as well be values
}

// indexHeadings are what a column of labels may be called.
var indexHeadings = []string{"", "state", "states", "state_id", "s", "from", "from/to", `from\to`, "id", "index", "label", "name", "row", "unnamed:_0"}

// layouts returns the ways to read a table, the likeliest first.
func (t *table) layouts(o *outline) []layout {
	if o.header != nil {
		if under, certain := t.underHeader(o.header, o.body); certain {
			return withBlankRows(under, o.blanks)
		} else if len(under) > 0 {
			return append(under, t.withoutWords(o)...)
		}
	}
	return t.withoutWords(o)
}

// withoutWords returns the layouts that have a header of numbers, or none.
func (t *table) withoutWords(o *outline) []layout {
	bare := t.bare(o.body, o.width)
	if len(o.body) == 1 {
		return withBlankRows(bare, o.blanks)
	}
	top, body := &o.body[0], o.body[1:]
	lead, _ := span(body)
	hasCorner := top.lead > lead || !isValue(top.first) && !hasWordLabels(body, lead) || top.width == body[0].width-1
	names := top.cells[top.lead:top.extent]
	if !isValue(top.first) {
		names = names[1:]
	}
	var headed []layout
	if t.mayBeHeader(names, body, lead) {
		headed, _ = t.underHeader(top, body)
	}
	if hasCorner {
		return withBlankRows(append(headed, bare...), o.blanks)
	}
	if len(headed) > 0 && isValue(top.first) && t.expect.square && slices.Equal(labelsOf(names[1:]), firstCells(body)) && hasFractions(body) {
		// A corner of 0 or NaN, where the file can hold nothing but numbers.
		return headed[len(headed)-1:]
	}
	return withBlankRows(slices.Concat(bare[:1], headed, bare[1:]), o.blanks)
}

func hasFractions(body []row) bool {
	return slices.ContainsFunc(body, func(r row) bool { _, _, fractional := r.census(); return fractional })
}

// mayBeHeader reports whether a line of numbers could name the columns.
func (t *table) mayBeHeader(names []string, body []row, lead int) bool {
	labels := labelsOf(names)
	if !distinct(labels) || len(labels) == 0 {
		return false
	}
	if isRun(labels) || len(labels) > 2 && isRun(labels[1:]) && t.expect.square {
		return true
	}
	if t.expect.states != nil && t.expect.states.Labels != nil && len(labels) > 1 &&
		!slices.ContainsFunc(labels, func(label string) bool { _, ok := t.expect.states.Lookup(label); return !ok }) {
		return t.expect.vector
	}
	sum, shared, rows := 0.0, 0, firstCells(body)
	for _, label := range labels {
		value, _ := Number(label)
		if sum += value; slices.Contains(rows, label) {
			shared++
		}
	}
	integers := !slices.ContainsFunc(labels, func(label string) bool { return !isInteger(label) })
	return len(labels) > 1 && (2*shared > len(labels) && (integers || !nearOne([]float64{sum})) ||
		integers && t.expect.square && !hasWordLabels(body, lead) && hasFractions(body))
}

// underHeader returns the layouts in which header names the columns, and whether
// it must do so. One that is a cell short, as R writes it, may be a title.
func (t *table) underHeader(header *row, body []row) (layouts []layout, certain bool) {
	lead, extent := span(body)
	words := hasWordLabels(body, lead)
	mayLabel := words || mayBeLabels(body, lead, header.cells)
	if header.lead <= lead && (header.extent < extent || header.width == body[0].width-1 && words && t.expect.square && header.filled == len(body)) {
		short := layout{header: header, names: header.cells[header.lead:header.extent], body: body, labelled: true, left: lead + 1}
		short.cols = len(short.names)
		short.doubtful = !words && !isValue(header.first) && !t.quotesLabel(body[0].line)
		if short.left+short.cols < extent || !mayLabel || short.doubtful && (len(body) < 3 || !isRun(firstCells(body))) {
			return nil, false
		}
		return []layout{short}, false
	}
	lead = min(lead, header.lead)
	plain := layout{header: header, names: header.cells[lead:header.extent], body: body, left: lead, cols: header.extent - lead}
	labelled := layout{header: header, names: plain.names[1:], body: body, labelled: true, left: lead + 1, cols: plain.cols - 1}
	corner := columnName(plain.names[0])
	allStates := t.expect.square && plain.cols == len(body)
	switch {
	case plain.cols == 1:
	case corner == "" && !mayLabel && isValue(header.first):
		return nil, false
	case words || corner == "" || mayLabel && slices.Contains(indexHeadings, corner) && !allStates && (t.expect.square || stem(corner) != stem(plain.names[1])):
		return []layout{labelled}, true
	case mayLabel && !isValue(corner) && isValue(plain.names[1]):
		return []layout{labelled, plain}, true
	case mayLabel:
		// Headings like f1, f2 are of a kind. Otherwise 0, 1, 2, … may be a feature or an index.
		plain.doubtful = len(body) > 2 && isRun(firstCells(body)) && stem(plain.names[0]) != stem(plain.names[1])
		return []layout{plain, labelled}, true
	}
	return []layout{plain}, true
}

// stem returns a heading without its number or power.
func stem(name string) string { return strings.TrimRight(columnName(name), "0123456789^*²") }

// bare returns the layouts with no header. Blank columns at the edges are
// margins, unless the shape needs them as zeros.
func (t *table) bare(body []row, width int) []layout {
	lead, extent := span(body)
	var layouts []layout
	add := func(labelled bool, left int) {
		for _, right := range []int{extent, width - 1, width} {
			if right >= extent && right > left {
				layouts = append(layouts, layout{body: body, labelled: labelled, left: left, cols: right - left})
			}
		}
	}
	if hasWordLabels(body, lead) && extent > lead+1 {
		add(true, lead+1)
		return layouts
	}
	add(false, lead)
	if lead > 0 {
		margin := layouts
		layouts = margin[:1:1]
		add(false, 0)
		layouts = append(layouts, margin[1:]...)
	}
	if mayBeLabels(body, lead, nil) {
		add(true, lead+1)
	}
	return layouts
}

// withBlankRows adds the layouts in which lines of delimiters are rows of zeros.
func withBlankRows(layouts []layout, blanks []row) []layout {
	for _, l := range slices.Clone(layouts) {
		if l.labelled || len(blanks) == 0 {
			continue
		}
		l.body = slices.DeleteFunc(slices.Concat(l.body, blanks), func(r row) bool { return l.header != nil && r.line < l.header.line })
		slices.SortFunc(l.body, func(a, b row) int { return a.line - b.line })
		layouts = append(layouts, l)
	}
	return layouts
}

// hasWordLabels reports whether the first column is words rather than numbers
// with a mistake among them.
func hasWordLabels(body []row, lead int) bool {
	words := 0
	for _, r := range body {
		if r.lead == lead && !isValue(r.first) {
			words++
		}
	}
	return 2*words > len(body)
}

// mayBeLabels reports whether each row begins with a number or word of its own.
func mayBeLabels(body []row, lead int, header []string) bool {
	named := NewStates(len(header), labelsOf(header))
	for _, r := range body {
		if _, inHeader := named.Lookup(r.first); r.lead != lead || isNumber(r.first) && !isInteger(r.first) && !inHeader {
			return false
		}
	}
	return distinct(firstCells(body))
}

func firstCells(body []row) []string {
	cells := make([]string, len(body))
	for i, r := range body {
		cells[i] = Label(r.first)
	}
	return cells
}

func labelsOf(cells []string) []string {
	labels := make([]string, len(cells))
	for i, cell := range cells {
		labels[i] = strings.Clone(Label(cell))
	}
	return labels
}

func distinct(labels []string) bool {
	return !slices.Contains(labels, "") && len(slices.Compact(slices.Sorted(slices.Values(labels)))) == len(labels)
}

// isRun reports whether labels count up from 0 or from 1.
func isRun(labels []string) bool {
	first := slices.Index([]string{"0", "1"}, labels[0])
	for i, label := range labels {
		if first < 0 || label != strconv.Itoa(first+i) {
			return false
		}
	}
	return true
}
