// Package cell reads one cell of a user's table: a number as people type it, or a label.
//
// A value is a number, or a word that programs write in place of one, such as True or NA.
package cell

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// valueWords are the cells that stand for a value without being a number.
var valueWords = map[string]float64{
	"true": 1, "false": 0,
	"nan": math.NaN(), "-nan": math.NaN(), "na": math.NaN(), "n/a": math.NaN(), "#n/a": math.NaN(), "#div/0!": math.NaN(),
	"null": math.NaN(), "inf": math.Inf(1), "-inf": math.Inf(-1),
}

// Value reads a cell that is not blank. A missing value is NaN.
func Value(text string, mark Mark) (float64, error) {
	if text == "0" { // most of a large transition matrix
		return 0, nil
	}
	value, err := parseNumber(text, mark)
	if err != nil {
		if value, ok := valueWords[strings.ToLower(text)]; ok {
			return value, nil
		}
	}
	return value, err
}

// ValueOrBlank is Value for a cell that may be blank, which means 0 or else a missing value.
func ValueOrBlank(text string, mark Mark, blankIsZero bool) (float64, error) {
	switch {
	case text != "":
		return Value(text, mark)
	case blankIsZero:
		return 0, nil
	}
	return math.NaN(), nil
}

// Boolean reads True, False, 1 or 0.
func Boolean(text string) (bool, error) {
	value, err := Value(text, Point)
	if err != nil || value != 0 && value != 1 {
		return false, fmt.Errorf("%s is neither true nor false; write True, False, 1 or 0", Excerpt(text))
	}
	return value == 1, nil
}

// IsValue reports whether text is a value under some decimal mark.
func IsValue(text string) bool {
	_, isWord := valueWords[strings.ToLower(text)]
	return isWord || IsNumber(text)
}

// IsInteger reports whether text is a whole number, written plainly.
func IsInteger(text string) bool {
	digits := strings.TrimPrefix(Label(text), "-")
	return digits != "" && strings.Trim(digits, "0123456789") == ""
}

// Label returns the one spelling of a label: 3, 3.0 and 3.000e+00 are the same.
func Label(text string) string {
	text = strings.TrimSpace(text)
	if strings.ContainsAny(text, ".+") {
		if v, err := strconv.ParseFloat(text, 64); err == nil && v == math.Trunc(v) && math.Abs(v) < 1e15 {
			return strconv.FormatInt(int64(v), 10)
		}
	}
	return text
}

// IsRun reports whether labels count up from 0 or from 1.
func IsRun(labels []string) bool {
	if len(labels) == 0 || labels[0] != "0" && labels[0] != "1" {
		return false
	}
	first, _ := strconv.Atoi(labels[0])
	for i, label := range labels {
		if label != strconv.Itoa(first+i) {
			return false
		}
	}
	return true
}

var headingSeparators = strings.NewReplacer(" ", "_", "-", "_", ".", "_")

// Heading returns the one spelling of a column's name: "Next State" is next_state.
func Heading(text string) string {
	return headingSeparators.Replace(strings.ToLower(strings.Trim(text, "# \t")))
}

// Finite reports whether x is neither missing nor infinite.
func Finite(x float64) bool { return !math.IsNaN(x) && !math.IsInf(x, 0) }

// Excerpt quotes a user's text for a message, cut to a readable length.
func Excerpt(text string) string {
	const longest = 40
	count := 0
	for i := range text {
		if count == longest {
			return strconv.Quote(text[:i] + "…")
		}
		count++
	}
	return strconv.Quote(text)
}
