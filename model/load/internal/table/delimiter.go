package table

import (
	"math"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/tdsde/tdsde/model/load/internal/cell"
)

// delimiters are tried in this order.
var delimiters = []rune{'\t', ';', '|', ',', ' '}

// remarkLine matches a line that has a remark's mark, unless it may be a row with a label like #1.
var remarkLine = regexp.MustCompile(`^(#|%|//)(\s|.*\D$|$)`)

// chooseDelimiter takes the delimiter under which the lines of the usual width have the best score.
func chooseDelimiter(head []string) (best rune) {
	bestScore := math.MinInt
	for _, delimiter := range delimiters {
		lines, scores, usual := map[int]int{}, map[int]int{}, 0
		for _, line := range head {
			fields := text{delimiter: delimiter}.split(line)
			if len(fields) == 0 {
				continue
			}
			width := len(fields)
			lines[width]++
			scores[width] += score(fields)
			if lines[width] >= lines[usual] {
				usual = width
			}
		}
		if scores[usual] > bestScore {
			best, bestScore = delimiter, scores[usual]
		}
	}
	return best
}

// score rewards a line for being parted and for each number, and punishes it for a cell that should have been parted.
func score(fields []string) int {
	total, broken := min(1, len(fields)-1), 0
	for _, field := range fields {
		c := cell.Parse(field, cell.Point)
		isPiecesOfNumbers := strings.Contains(c.Text, " ") && !strings.ContainsFunc(c.Text, unicode.IsLetter)
		if c.IsValue() {
			total += 2
		} else if isPiecesOfNumbers || strings.ContainsAny(c.Text, "\t;|,") {
			broken = 2
		}
	}
	return total - broken
}

var (
	commaDecimal   = regexp.MustCompile(`^\s*[-+]?\d+(,\d+)?%?\s*$`)
	unlikeIntegers = regexp.MustCompile(`^\s*-0,|,0\d`) // a pair that nobody writes as two integers
)

// decimalColumn reports whether lines like 1,5 could be one column with decimal commas. That is likely if
// they are unlike pairs of integers, or stand under one heading and none ends in a needless 0.
func decimalColumn(head []string) (possible, likely bool) {
	pairs := slices.DeleteFunc(slices.Clone(head), func(line string) bool { return !strings.Contains(line, ",") })
	if len(pairs) == 0 || slices.ContainsFunc(pairs, func(line string) bool { return !commaDecimal.MatchString(line) }) {
		return false, false
	}
	headed := slices.ContainsFunc(head, func(line string) bool { return line != "" && unicode.IsLetter([]rune(line)[0]) })
	endsInZero := slices.ContainsFunc(pairs, func(line string) bool { return strings.HasSuffix(line, "0") })
	return true, headed && !endsInZero || slices.ContainsFunc(pairs, unlikeIntegers.MatchString)
}
