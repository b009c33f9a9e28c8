package sheet

import (
	"math"
	"slices"
	"strings"

	"github.com/tdsde/tdsde/model/load/internal/cell"
	"github.com/tdsde/tdsde/model/load/internal/each"
)

// lawSlack is how near to 1 a row of numbers must sum to pass for probabilities rather than labels.
const lawSlack = 0.0101

// mayBeHeader reports whether a row of numbers could name the columns.
func (o *outline) mayBeHeader(top *row, below []row) bool {
	var names []cell.Cell
	sum := 0.0
	for j := top.lead; j < top.extent; j++ {
		c := top.cells[j]
		isCorner := j == o.key && c.IsWord()
		if !o.skipped[j] && !isCorner {
			names = append(names, c)
			sum += c.Number
		}
	}
	labels := labelsOf(names)
	countsAfterCorner := o.want.Square && len(labels) > 2 && cell.CountsUp(labels[1:])
	switch {
	case !distinct(labels):
		return false
	case cell.CountsUp(labels), countsAfterCorner:
		return true
	case len(labels) < 2:
		return false
	case o.want.Labelled && each.All(labels, o.want.IsState):
		return o.want.Vector
	}
	keys := keysOf(below)
	namesRows := each.Most(labels, func(label string) bool { return slices.Contains(keys, label) })
	if !each.All(names, cell.Cell.IsInteger) {
		isLaw := math.Abs(sum-1) <= lawSlack
		return namesRows && !isLaw
	}
	unlikeBody := o.want.Square && !hasWordKeys(below) && hasFractions(below)
	return namesRows || unlikeBody
}

// under returns the layouts in which header names the columns. There are none if it is a title.
func (o *outline) under(header *row, body []row) []layout {
	lead, extent := o.boundsOf(body)
	mustLabel := o.mustBeLabels(body)
	mayLabel := mustLabel || o.mayBeLabels(body, header)
	if l, ok := o.underShort(header, body); ok && mayLabel {
		return []layout{l}
	}
	left, right := min(lead, header.lead), header.extent
	// A square may have a last column of totals, with no heading.
	lastHasNoHeading := header.width >= extent && right == extent-1
	restIsSquare := mayLabel || right-lead == len(body)
	mayEndInTotals := o.want.Square && lastHasNoHeading && restIsSquare
	if o.table.Declared || mayEndInTotals {
		right = max(right, extent)
	}
	if header.lead <= lead && right < extent {
		return nil
	}
	plain := o.layout(header, body, false, left, right)
	labelled := o.layout(header, body, true, left, right)
	if len(labelled.columns) == 0 || left < o.key && !o.plainKey {
		return []layout{plain}
	}

	// The heading of the key column, the corner, says whether that holds labels.
	corner, next := header.at(o.key), header.at(labelled.columns[0])
	isLikeTheOthers := ofAKind(corner, next)
	if o.want.Square {
		isLikeTheOthers = len(plain.columns) == len(body)
	}
	switch {
	case !mayLabel && corner.IsFilled():
		return []layout{plain}
	case !mayLabel && header.first.IsValue():
		return nil
	case mustLabel, !corner.IsFilled(), header.headsLabels(o.key) && !isLikeTheOthers:
		return []layout{labelled}
	case corner.IsWord() && next.IsValue():
		return []layout{labelled, plain}
	}
	return []layout{plain, labelled}
}

// underShort returns the layout whose header has no cell above the labels, if that is possible.
func (o *outline) underShort(header *row, body []row) (l layout, ok bool) {
	lead, extent := o.boundsOf(body)
	shift := lead + 1 - header.lead
	right := header.extent + shift
	l = o.layout(nil, body, true, lead, right)
	l.header, l.shift = header, shift
	// Words above rows that begin with numbers may be a title, unless those count the rows.
	words := hasWordKeys(body)
	l.doubtful = !words && header.first.IsWord()
	countsRows := len(body) > 2 && cell.CountsUp(keysOf(body))
	if o.table.Declared || l.doubtful && !countsRows {
		return l, false
	}

	namesTheRest := o.want.Square && header.filled == len(body) || o.skipped[header.width]
	lacksOneCell := words && header.width == body[0].width-1 && namesTheRest
	isShort := header.extent < extent || lacksOneCell
	hasCorner := header.headsLabels(header.lead) && header.width == body[0].width && header.filled > 1
	coversBody := shift > 0 && o.key == lead && right >= extent
	return l, isShort && coversBody && !hasCorner
}

// ofAKind reports whether two headings differ only in a number or a power, as f1 and f2 do.
func ofAKind(a, b cell.Cell) bool {
	stem := func(c cell.Cell) string { return strings.TrimRight(cell.Heading(c.Text), "0123456789^*²") }
	return stem(a) == stem(b)
}
