package view

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tdsde/tdsde/runner/internal/lists"
)

// SweptTexts writes the variant's value under each key.
func (v *Variant) SweptTexts(keys []string) []string {
	return lists.Map(keys, func(key string) string { return SweptText(v.Swept[key]) })
}

// SweptText writes a swept value, which is a number, a text or nil.
func SweptText(value any) string {
	if value == nil { // a parameter that the algorithm lacks
		return ""
	}
	if x, isNumber := value.(float64); isNumber {
		return fmt.Sprintf("%.12g", x)
	}
	text := fmt.Sprint(value)
	if inner, isMap := strings.CutPrefix(text, "("); isMap { // its brackets matter only within a variant's name
		return strings.TrimSuffix(inner, ")")
	}
	return text
}

var numbersAndWords = regexp.MustCompile(`\d+(\.\d+)?|\D+`)

// CompareSwept puts numbers in order, then text.
// Numbers within text count by their size: order=2 comes before order=10.
func CompareSwept(a, b any) int {
	x, aIsNumber := a.(float64)
	y, bIsNumber := b.(float64)
	switch {
	case a == b:
		return 0
	case a == nil:
		return -1
	case b == nil:
		return 1
	case aIsNumber && bIsNumber:
		return cmp.Compare(x, y)
	case aIsNumber:
		return -1
	case bIsNumber:
		return 1
	}
	parts := func(value any) []string { return numbersAndWords.FindAllString(SweptText(value), -1) }
	byParts := slices.CompareFunc(parts(a), parts(b), func(p, q string) int {
		x, _ := strconv.ParseFloat(p, 64) // 0 for a word
		y, _ := strconv.ParseFloat(q, 64)
		return cmp.Or(cmp.Compare(x, y), cmp.Compare(p, q))
	})
	return cmp.Or(byParts, cmp.Compare(fmt.Sprint(a), fmt.Sprint(b)))
}
