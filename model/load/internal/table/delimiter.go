package table

import (
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/tdsde/tdsde/model/load/internal/cell"
	"github.com/tdsde/tdsde/model/load/internal/each"
)

// delimiters are tried in this order.
var delimiters = []rune{'\t', ';', '|', ' ', ','}

// remarkLine matches a line that has a remark's mark, unless it may be a row with a label like #1.
var remarkLine = regexp.MustCompile(`^(#|%|//)(\s|.*\D$|$)|^sep=`)

// chooseDelimiter takes the delimiter under which some lines of one width have the best score.
func chooseDelimiter(head []string) rune {
	best, bestScore := delimiters[0], math.MinInt
	for _, delimiter := range delimiters {
		scores := map[int]int{0: math.MinInt} // by width
		for _, line := range head {
			if fields := (text{delimiter: delimiter}).split(line); len(fields) > 0 {
				scores[len(fields)] += score(fields, delimiter)
			}
		}
		if total := slices.Max(slices.Collect(maps.Values(scores))); total > bestScore {
			best, bestScore = delimiter, total
		}
	}
	return best
}

// score rewards a line for being parted and for each number, and punishes it for a cell that should have
// been parted. The numbers in a sentence earn nothing.
func score(fields []string, delimiter rune) int {
	values, unparted := 0, 0
	for _, field := range fields {
		switch c := cell.Parse(field, cell.Point); {
		case c.IsValue():
			values++
		case strings.ContainsRune(c.Text, delimiter): // it was quoted
		case strings.ContainsAny(c.Text, "\t;|,"), cell.BeginsLikeNumber(c.Text) && strings.Contains(c.Text, " "):
			unparted = 1
		}
	}
	if words := len(fields) - values; delimiter == ' ' && words > values+1 {
		values = 0
	}
	parted := min(1, len(fields)-1)
	return 2*values + parted - 3*unparted
}

var (
	commaDecimal   = regexp.MustCompile(`^\s*[-+]?\d+(,\d+)?(?:%|[eE][-+]?\d+)?\s*$`)
	unlikeIntegers = regexp.MustCompile(`^\s*-0,|,0\d|,\d{2,}[eE]`) // a pair that nobody writes as two integers
)

// Commas says how much lines like 1,5 look like one column with decimal commas.
type Commas int

// The degrees of that, in rising order.
const (
	CommasPart    Commas = iota // they cannot be
	CommasMayJoin               // nothing shows it
	CommasHeaded                // they stand under one heading, and none ends in a needless 0
	CommasDecimal               // they are unlike pairs of integers
)

// commasOf judges the first lines of a text.
func commasOf(head []string) Commas {
	pairs := each.Where(head, func(line string) bool { return strings.Contains(line, ",") })
	isHeading := func(line string) bool { return line != "" && unicode.IsLetter([]rune(line)[0]) }
	endsInZero := func(line string) bool { return strings.HasSuffix(line, "0") }
	switch {
	case len(pairs) == 0 || !each.All(pairs, commaDecimal.MatchString):
		return CommasPart
	case slices.ContainsFunc(pairs, unlikeIntegers.MatchString):
		return CommasDecimal
	case slices.ContainsFunc(head, isHeading) && !slices.ContainsFunc(pairs, endsInZero):
		return CommasHeaded
	}
	return CommasMayJoin
}
