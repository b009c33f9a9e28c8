package sheet

import (
	"bytes"
	"math"
	"regexp"
	"strings"
	"sync"

	"github.com/tdsde/tdsde/model/load/internal/cell"
)

// delimiters are tried in this order.
var delimiters = []rune{'\t', ';', '|', ',', ' '}

// chooseDelimiter takes the delimiter that leaves most numbers whole.
func (s *Sheet) chooseDelimiter() {
	best, bestScore := delimiters[0], math.MinInt
	for _, s.delimiter = range delimiters {
		total := 0
		for _, line := range s.head {
			if cells := s.split(line); len(cells) > 0 && !s.isComment(cells) {
				total += score(cells)
			}
		}
		if total > bestScore {
			best, bestScore = s.delimiter, total
		}
	}
	s.delimiter = best
	if best == ',' && s.want.Vector && isDecimalColumn(s.head) {
		s.delimiter = ';'
	}
}

// score counts a line's numbers, less the cells that hold pieces of numbers.
// A title, which is mostly words, earns nothing.
func score(cells []string) int {
	values, words, broken := 0, 0, 0
	for _, text := range cells {
		switch {
		case text == "":
		case cell.IsValue(text):
			values++
		case strings.ContainsAny(text, "0123456789"):
			broken++
		default:
			words++
		}
	}
	if words > values+1 {
		values = 0
	}
	return 2*values - broken
}

var commaDecimal = regexp.MustCompile(`^\s*([-+]?\d+)(,\d+)?%?\s*$`)

// isDecimalColumn reports whether lines like 0,5 can only be one column with
// decimal commas: what comes before the commas cannot be labels.
func isDecimalColumn(head []string) bool {
	seen, count, unlikeLabels := map[string]bool{}, 0, false
	for _, line := range head {
		if match := commaDecimal.FindStringSubmatch(line); match != nil {
			whole, decimals := match[1], match[2]
			unlikeLabels = unlikeLabels || seen[whole] || decimals == "" || whole[0] == '-'
			seen[whole] = true
			count++
		} else if strings.Contains(line, ",") {
			return false
		}
	}
	return count > 2 && unlikeLabels
}

// DecimalMark settles a number like 1,234 by the others in the file.
func (s *Sheet) DecimalMark() cell.Mark {
	evidence := sync.OnceValues(s.decimalMarks)
	return func(text string) byte {
		switch points, commas := evidence(); {
		case commas && !points:
			return ','
		case !commas && (points || s.delimiter != ';' && strings.Contains(text, ".")):
			return '.'
		}
		return 0
	}
}

// decimalMarks reports whether some number makes sense only with a decimal point, and some only with a comma.
func (s *Sheet) decimalMarks() (points, commas bool) {
	noCommas := s.delimiter != ';' && !bytes.ContainsRune(s.text, ',')
	commasOnlyDelimit := s.delimiter == ',' && !bytes.ContainsRune(s.text, '"')
	if noCommas || commasOnlyDelimit {
		return true, false
	}
	_ = s.each(func(_ int, cells []string) error { // a fault is reported where the cells are read
		for _, text := range cells {
			if strings.ContainsAny(text, ".,") {
				byPoint, byComma := cell.Readings(text)
				points = points || !math.IsNaN(byPoint) && math.IsNaN(byComma)
				commas = commas || math.IsNaN(byPoint) && !math.IsNaN(byComma)
			}
		}
		return nil
	})
	return points, commas
}

// unlikeIntegers matches a pair of numbers that nobody writes as two integers.
var unlikeIntegers = regexp.MustCompile(`^-0,|,0\d`)

// checkDecimalCommas refuses lines like 1,5 where they may well be one number each.
func (s *Sheet) checkDecimalCommas(l layout, headed bool) error {
	likely, trailingZero := l.labelled, false
	for _, r := range l.body[:min(len(l.body), headLines/2)] {
		line := strings.Join(r.cells, ",")
		if !commaDecimal.MatchString(line) {
			return nil
		}
		likely = likely || unlikeIntegers.MatchString(line)
		trailingZero = trailingZero || strings.HasSuffix(line, "0")
	}
	if top := l.body[0]; likely || headed && !trailingZero && !s.want.Vector {
		return faultf(top.line, "%s may be two cells, or one number with a decimal comma; "+
			"use decimal points, or head both columns, as in state,value", cell.Excerpt(strings.Join(top.cells, ",")))
	}
	return nil
}
