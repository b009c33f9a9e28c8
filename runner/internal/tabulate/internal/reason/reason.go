// Package reason says why a value, an error bar or a verdict is missing, as the tables give it: a code, and words.
package reason

import (
	"fmt"
	"math"
	"strconv"

	"github.com/dustin/go-humanize"

	"github.com/tdsde/tdsde/runner/tables"
)

// A Reason says why something is missing.
type Reason struct {
	Code  string // one of the tables' Reason constants
	Words string
}

// None is the zero Reason, which says that nothing is missing.
var None Reason

// New formats a reason's words.
func New(code, format string, details ...any) Reason {
	return Reason{code, fmt.Sprintf(format, details...)}
}

// NotComputed returns a reason with that code.
func NotComputed(words string) Reason { return Reason{tables.ReasonNotComputed, words} }

// Given reports whether r is other than None.
func (r Reason) Given() bool { return r.Code != "" }

// Or returns the first of two reasons that is given.
func (r Reason) Or(other Reason) Reason {
	if r.Given() {
		return r
	}
	return other
}

// IfNull returns the words for a column that is null, and otherwise none.
func (r Reason) IfNull(value *float64) string {
	if value != nil {
		return ""
	}
	return r.Words
}

// BadLuck is the factor by which a reason that asks for more allows for errors that turn out smaller, or noisier.
const BadLuck = 2

// RoundUp keeps one digit of a number of paths.
func RoundUp(paths float64) float64 {
	unit := math.Pow(10, math.Floor(math.Log10(paths)))
	return math.Ceil(paths/unit) * unit
}

// Paths writes a number of paths to one digit.
func Paths(paths float64) string {
	if paths > 1e9 {
		return strconv.FormatFloat(paths, 'e', 0, 64)
	}
	return humanize.Commaf(RoundUp(paths))
}
