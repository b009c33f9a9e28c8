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
	header   *row     // or nil
	names    []string // of the columns of values, from the header
	body     []row
	labelled bool // column left−1 holds the rows' labels
	left     int  // the first column of values
	cols     int
	doubtful bool // the labels might as well be values
}

// indexHeadings are what a column of labels may be called.
var indexHeadings = []string{
	"", "state", "states", "state_id", "s", "from", "from/to", `from\to`, "id", "index", "label", "name", "row", "unnamed:_0",
}

// chooseLayout returns the likeliest layout that has the wanted shape, or else the likeliest.
func (s *Sheet) chooseLayout(o *outline) layout {
	layouts := s.layouts(o)
	withBlanks := withBlankRows(layouts, o.blanks)
	candidates := slices.Concat(layouts, withBlanks)
	if !s.want.BlankIsZero {
		// A row of missing values must not be passed over for a header of numbers.
		candidates = slices.Concat(withBlanks, layouts)
	}
	if i := slices.IndexFunc(candidates, func(l layout) bool { return s.want.Fits(len(l.body), l.cols) }); i >= 0 {
		return candidates[i]
	}
	return layouts[0]
}

// layouts returns the ways to read a table, the likeliest first.
func (s *Sheet) layouts(o *outline) []layout {
	if o.header == nil {
		return s.withoutWords(o)
	}
	headed, certain := s.underHeader(o.header, o.body)
	if certain {
		return headed
	}
	return append(headed, s.withoutWords(o)...)
}

// withoutWords returns the layouts that have a header of numbers, or none.
func (s *Sheet) withoutWords(o *outline) []layout {
	bare := bareLayouts(o.body, o.width)
	if len(o.body) == 1 {
		return bare
	}
	top, body := &o.body[0], o.body[1:]
	lead, _ := span(body)
	names := top.cells[top.lead:top.extent]
	beginsWithWord := !cell.IsValue(top.first)
	if beginsWithWord {
		names = names[1:]
	}
	if !s.mayBeHeader(names, body, lead) {
		return bare
	}
	headed, _ := s.underHeader(top, body)
	hasCorner := top.lead > lead || beginsWithWord && !hasWordLabels(body, lead) || top.width == body[0].width-1
	if hasCorner {
		return append(headed, bare...)
	}
	// A file that can hold nothing but numbers has 0 or NaN in its corner.
	numberInCorner := !beginsWithWord && s.want.Square && slices.Equal(labelsOf(names[1:]), firstCells(body))
	if len(headed) > 0 && numberInCorner && hasFractions(body) {
		return headed[len(headed)-1:]
	}
	return slices.Concat(bare[:1], headed, bare[1:])
}

func hasFractions(body []row) bool {
	return slices.ContainsFunc(body, func(r row) bool { _, _, fractional := r.census(); return fractional })
}

// lawSlack is how near to 1 a line of numbers must sum to pass for probabilities rather than labels.
const lawSlack = 0.0101

// mayBeHeader reports whether a line of numbers could name the columns.
func (s *Sheet) mayBeHeader(names []string, body []row, lead int) bool {
	labels := labelsOf(names)
	switch {
	case len(labels) == 0 || !distinct(labels):
		return false
	case cell.IsRun(labels) || len(labels) > 2 && cell.IsRun(labels[1:]) && s.want.Square:
		return true
	case len(labels) == 1:
		return false
	case s.want.Labelled && all(labels, s.want.IsState):
		return s.want.Vector
	}
	sum, shared, rowLabels := 0.0, 0, firstCells(body)
	for _, label := range labels {
		value, _ := cell.Number(label)
		sum += value
		if slices.Contains(rowLabels, label) {
			shared++
		}
	}
	integers := all(labels, cell.IsInteger)
	namesRows := 2*shared > len(labels) && (integers || math.Abs(sum-1) > lawSlack)
	unlikeBody := integers && s.want.Square && !hasWordLabels(body, lead) && hasFractions(body)
	return namesRows || unlikeBody
}

// underHeader returns the layouts in which header names the columns, and whether it must do so.
func (s *Sheet) underHeader(header *row, body []row) (layouts []layout, certain bool) {
	lead, extent := span(body)
	words := hasWordLabels(body, lead)
	mayLabel := words || mayBeLabels(body, lead, header.cells)
	namesEachRow := header.width == body[0].width-1 && words && s.want.Square && header.filled == len(body)
	if header.lead <= lead && (header.extent < extent || namesEachRow) && mayLabel {
		if short, ok := s.underShortHeader(header, body); ok {
			return []layout{short}, false
		}
	}
	right := header.extent
	lastHasNoHeading := header.width >= extent && right == extent-1
	if lastHasNoHeading && s.want.Square && (mayLabel || right-lead == len(body)) {
		right++ // it may hold totals
	}
	if header.lead <= lead && right < extent {
		return nil, false // a title
	}
	lead = min(lead, header.lead)
	plain := layout{header: header, names: header.cells[lead:right], body: body, left: lead, cols: right - lead}
	labelled := layout{header: header, names: plain.names[1:], body: body, labelled: true, left: lead + 1, cols: plain.cols - 1}
	if plain.cols == 1 {
		return []layout{plain}, true
	}
	corner, next := cell.Heading(plain.names[0]), plain.names[1]
	allStates := s.want.Square && plain.cols == len(body)
	ofAKind := stem(corner) == stem(next) // as f1 and f2 are
	headsIndex := slices.Contains(indexHeadings, corner) && !allStates && (s.want.Square || !ofAKind)
	switch {
	case corner == "" && !mayLabel && cell.IsValue(header.first):
		return nil, false
	case words || corner == "" || mayLabel && headsIndex:
		return []layout{labelled}, true
	case mayLabel && !cell.IsValue(corner) && cell.IsValue(next):
		return []layout{labelled, plain}, true
	case mayLabel:
		plain.doubtful = len(body) > 2 && cell.IsRun(firstCells(body)) && !ofAKind
		return []layout{plain, labelled}, true
	}
	return []layout{plain}, true
}

// underShortHeader returns the layout whose header has no cell above the labels, as R writes it.
func (s *Sheet) underShortHeader(header *row, body []row) (l layout, ok bool) {
	lead, extent := span(body)
	names := header.cells[header.lead:header.extent]
	l = layout{header: header, names: names, body: body, labelled: true, left: lead + 1, cols: len(names)}
	l.doubtful = !hasWordLabels(body, lead) && !cell.IsValue(header.first) && !s.quotesLabel(body[0].line)
	countsUp := len(body) > 2 && cell.IsRun(firstCells(body))
	hasCorner := header.width == body[0].width && len(names) > 1 && slices.Contains(indexHeadings, cell.Heading(header.first))
	return l, l.left+l.cols >= extent && (!l.doubtful || countsUp) && !hasCorner
}

// quotesLabel reports whether a line quotes its first cell and not its last, as R does.
func (s *Sheet) quotesLabel(line int) bool {
	if line > len(s.head) {
		return false
	}
	text := strings.TrimRight(s.head[line-1], " \t,;")
	return strings.HasPrefix(text, `"`) && !strings.HasSuffix(text, `"`)
}

// stem returns a heading without its number or power.
func stem(name string) string { return strings.TrimRight(cell.Heading(name), "0123456789^*²") }

// bareLayouts returns those with no header. Blank columns at the edges are
// margins, unless the shape needs them.
func bareLayouts(body []row, width int) []layout {
	lead, extent := span(body)
	from := func(left int, labelled bool) (layouts []layout) {
		for _, right := range []int{extent, width - 1, width} {
			if right >= extent && right > left {
				layouts = append(layouts, layout{body: body, labelled: labelled, left: left, cols: right - left})
			}
		}
		return layouts
	}
	if hasWordLabels(body, lead) && extent > lead+1 {
		return from(lead+1, true)
	}
	layouts := from(lead, false)
	if lead > 0 {
		layouts = slices.Insert(layouts, 1, from(0, false)...)
	}
	if mayBeLabels(body, lead, nil) {
		layouts = append(layouts, from(lead+1, true)...)
	}
	return layouts
}

// withBlankRows returns the layouts in which the lines of blank cells are rows of the table.
func withBlankRows(layouts []layout, blanks []row) (longer []layout) {
	for _, l := range layouts {
		inside := slices.DeleteFunc(slices.Clone(blanks), func(r row) bool {
			return r.width < l.left+l.cols || l.header != nil && r.line < l.header.line
		})
		if !l.labelled && len(inside) > 0 {
			l.body = slices.Concat(l.body, inside)
			slices.SortFunc(l.body, func(a, b row) int { return a.line - b.line })
			longer = append(longer, l)
		}
	}
	return longer
}

// hasWordLabels reports whether the first column is words rather than numbers with a mistake among them.
func hasWordLabels(body []row, lead int) bool {
	words := 0
	for _, r := range body {
		if r.lead == lead && !cell.IsValue(r.first) {
			words++
		}
	}
	return 2*words > len(body)
}

// mayBeLabels reports whether each row begins with a word, an integer or a name from the header, all its own.
func mayBeLabels(body []row, lead int, header []string) bool {
	names := labelsOf(header)
	for _, r := range body {
		isFraction := cell.IsNumber(r.first) && !cell.IsInteger(r.first)
		if r.lead != lead || isFraction && !slices.Contains(names, cell.Label(r.first)) {
			return false
		}
	}
	return distinct(firstCells(body))
}

func firstCells(body []row) []string {
	labels := make([]string, len(body))
	for i, r := range body {
		labels[i] = cell.Label(r.first)
	}
	return labels
}

func labelsOf(cells []string) []string {
	labels := make([]string, len(cells))
	for i, text := range cells {
		labels[i] = strings.Clone(cell.Label(text))
	}
	return labels
}

func distinct(labels []string) bool {
	return !slices.Contains(labels, "") && len(slices.Compact(slices.Sorted(slices.Values(labels)))) == len(labels)
}

func all(labels []string, is func(string) bool) bool {
	return !slices.ContainsFunc(labels, func(label string) bool { return !is(label) })
}
