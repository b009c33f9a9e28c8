// Package cell reads one cell of a user's table: a number as people type it, or a label.
//
// A value is a number, or a word that programs write in place of one, such as True or NA. Begin with [Parse].
// The spellings of numbers are in number.go, and those of labels in label.go.
package cell

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/tdsde/tdsde/model/internal/numeric"
)

// A Kind is what a cell holds.
type Kind uint8

// The kinds of cell. The last two are values.
const (
	Blank Kind = iota
	Word
	Numeric // NaN if it is missing
	Boolean
)

// A Cell is one place in a table, whatever its source.
type Cell struct {
	Kind   Kind
	Number float64
	Text   string // as it was written; "" for a number that was stored as one
	Fault  error  // why a cell that stands for a number cannot be used as one
}

// An Entry is one number of a matrix, or one line of a list.
type Entry struct {
	Row, Col int32
	Value    float64 // may be missing (NaN) or infinite, which is a fault only where it is used
}

// Of returns the cell of a number that was stored as one.
func Of(x float64) Cell { return Cell{Kind: Numeric, Number: x + 0} } // −0 is 0

// Unusable returns a cell that stands for a number, and is refused if it is used.
func Unusable(fault error) Cell { return Cell{Kind: Numeric, Number: math.NaN(), Fault: fault} }

// Truth returns the cell of true or false, spelled as Python does.
func Truth(is bool) Cell {
	if is {
		return Cell{Kind: Boolean, Number: 1, Text: "True"}
	}
	return Cell{Kind: Boolean, Text: "False"}
}

// valueWords are the cells that stand for a value without being a number.
var valueWords = func() map[string]Cell {
	words := map[string]Cell{
		"true": Truth(true), "false": Truth(false), "inf": Of(math.Inf(1)), "-inf": Of(math.Inf(-1)),
	}
	for _, missing := range []string{"nan", "-nan", "na", "n/a", "#n/a", "#div/0!", "null"} {
		words[missing] = Of(math.NaN())
	}
	return words
}()

// mostBytes is the limit on a label, or on a number's text.
const mostBytes = 2000

var errLong = fmt.Errorf("is longer than the limit of %d bytes; shorten it", mostBytes)

// Parse returns the cell that a text stands for.
func Parse(text string, mark Mark) Cell {
	if text == "0" { // most of a large transition matrix
		return Cell{Kind: Numeric, Text: text}
	}
	text = strings.TrimSpace(text)
	if text == "" {
		return Cell{}
	}
	if len(text) > mostBytes {
		return Cell{Kind: Word, Text: Excerpt(text), Fault: explain(text, errLong)}
	}
	if BeginsLikeNumber(text) {
		switch value, err := parseNumber(text, mark); {
		case err == nil:
			return Cell{Kind: Numeric, Number: value, Text: text}
		case errors.Is(err, errAmbiguous):
			return Cell{Kind: Numeric, Number: math.NaN(), Text: text, Fault: explain(text, err)}
		}
	}
	if 1 < len(text) && len(text) <= len("#div/0!") {
		if c, isValue := valueWords[strings.ToLower(text)]; isValue {
			c.Text = text
			return c
		}
	}
	return Cell{Kind: Word, Text: text}
}

// BeginsLikeNumber reports whether a text, even if it is none, was probably meant as a number.
func BeginsLikeNumber(text string) bool {
	first, _ := utf8.DecodeRuneInString(text)
	return '0' <= first && first <= '9' || strings.ContainsRune("+-.−–", first)
}

// IsFilled reports whether the cell is not blank.
func (c Cell) IsFilled() bool { return c.Kind != Blank }

// IsWord reports whether the cell holds text that stands for no number.
func (c Cell) IsWord() bool { return c.Kind == Word }

// IsValue reports whether the cell stands for a number.
func (c Cell) IsValue() bool { return c.Kind >= Numeric }

// IsInteger reports whether the cell holds a whole number.
func (c Cell) IsInteger() bool { return c.Kind == Numeric && c.Number == math.Trunc(c.Number) }

// IsFraction reports whether the cell holds a number that is not whole.
func (c Cell) IsFraction() bool {
	return c.Kind == Numeric && numeric.Finite(c.Number) && !c.IsInteger()
}

// Value returns the cell's number. A blank is 0, or else missing.
func (c Cell) Value(blankIsZero bool) (float64, error) {
	switch {
	case c.Kind == Word && c.Fault == nil:
		return Number(c.Text) // which says what is wrong with it
	case c.Kind == Blank && !blankIsZero:
		return math.NaN(), nil
	}
	return c.Number, c.Fault
}

// Label returns the cell as a label, in its one spelling.
func (c Cell) Label() string {
	if c.Text == "" && c.Kind == Numeric && numeric.Finite(c.Number) {
		return strconv.FormatFloat(c.Number, 'f', -1, 64)
	}
	return Label(c.Text)
}

// LabelFault says why the cell cannot be used as a label, if it cannot.
func (c Cell) LabelFault() error {
	if c.Fault != nil && (c.Text == "" || c.Kind == Word) {
		return c.Fault
	}
	return Undecoded(c.Text)
}

var errEncoding = errors.New("is not UTF-8, and may be in Windows-1252 or another encoding; " +
	"save the file as UTF-8 (in Excel, as CSV UTF-8 or .xlsx)")

// Undecoded refuses a text with the mark that a decoder leaves for a lost letter.
func Undecoded(text string) error {
	if strings.ContainsRune(text, utf8.RuneError) {
		return explain(text, errEncoding)
	}
	return nil
}
