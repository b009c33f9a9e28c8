package cell

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/tdsde/tdsde/model/load/internal/each"
)

// Label returns the one spelling of a label: 3, 3.0 and 3.000e+00 are the same.
func Label(text string) string {
	const exactIntegers = 1e15 // below which a float64 holds each
	text = strings.TrimSpace(text)
	if !strings.ContainsAny(text, ".+") {
		return text
	}
	x, err := strconv.ParseFloat(text, 64)
	if err == nil && x == math.Trunc(x) && math.Abs(x) < exactIntegers {
		return strconv.FormatInt(int64(x), 10)
	}
	return text
}

var headingSeparators = strings.NewReplacer(" ", "_", "-", "_", ".", "_")

// Heading returns the one spelling of a column's name: "Next State" is next_state.
func Heading(text string) string {
	return headingSeparators.Replace(strings.ToLower(strings.Trim(text, "# \t")))
}

// CountsUp reports whether labels count up from 0 or from 1.
func CountsUp(labels []string) bool {
	first := 0
	if len(labels) > 0 && labels[0] == "1" {
		first = 1
	}
	for i, label := range labels {
		if label != strconv.Itoa(first+i) {
			return false
		}
	}
	return len(labels) > 0
}

// Integers parses texts, with −1 for any that is no integer.
func Integers(texts []string) []int {
	return each.Map(texts, func(text string) int {
		if number, err := strconv.Atoi(text); err == nil {
			return number
		}
		return -1
	})
}

// Excerpt quotes a user's text for a message, cut to a readable length.
func Excerpt(text string) string {
	if start := fmt.Sprintf("%.40s", text); start != text {
		text = start + "…"
	}
	return strconv.Quote(text)
}

// SomeOf quotes the first few labels for a message.
func SomeOf(labels []string) string {
	const shown = 8
	names := each.Map(labels[:min(shown, len(labels))], Excerpt)
	if len(labels) > shown {
		names = append(names, "…")
	}
	return strings.Join(names, ", ")
}
