// Package words writes numbers and English phrases, for summaries and captions alike.
//
// numbers.go has the rules for digits and intervals, words.go those for counts and lists, and
// notes.go gives a remark once for all that it applies to. A null value is written as "".
package words

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/dustin/go-humanize"

	"github.com/tdsde/tdsde/model/diffusion"
	"github.com/tdsde/tdsde/runner/internal/lists"
	"github.com/tdsde/tdsde/runner/internal/ranking"
)

// Count writes "1 test" or "1,000 tests".
func Count[N int | int64](n N, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return humanize.Comma(int64(n)) + " " + noun + "s"
}

// OutOf writes "all 6 tests" or "4 of 6 tests".
func OutOf(n, total int, noun string) string {
	switch {
	case n < total:
		return fmt.Sprintf("%d of %s", n, Count(total, noun))
	case n == 1:
		return "the one " + noun
	case n == 2:
		return "both " + noun + "s"
	}
	return "all " + Count(n, noun)
}

// List writes "a, b and c", and counts what follows the first few.
func List(items []string) string {
	const most = 6
	if len(items) > most {
		items = append(slices.Clone(items[:most-1]), fmt.Sprintf("%d more", len(items)-most+1))
	}
	if len(items) < 2 {
		return strings.Join(items, "")
	}
	return strings.Join(items[:len(items)-1], ", ") + " and " + lists.Last(items)
}

// ListOf is the List of what write gives for each item.
func ListOf[T any](items []T, write func(T) string) string { return List(lists.Map(items, write)) }

// Join puts a separator between those of the phrases that are not empty.
func Join(separator string, phrases ...string) string {
	return strings.Join(lists.Filter(phrases, func(phrase string) bool { return phrase != "" }), separator)
}

// Sentence ends text with a full stop.
func Sentence(text string) string { return strings.TrimRight(text, ". \n") + "." }

// Sentences writes each clause of a note, which the tables join with semicolons, as a sentence of its own.
func Sentences(note string) string {
	if note == "" {
		return ""
	}
	clauses := strings.Split(strings.TrimRight(note, ". \n"), "; ")
	return strings.Join(lists.Map(clauses, func(clause string) string { return Sentence(asOpening(clause)) }), " ")
}

var plainOpening = regexp.MustCompile(`^([a-z]+)[,:]? `)

// asOpening capitalises an English word, and leaves a symbol, a file, a process or a test as it is spelt.
func asOpening(clause string) string {
	opening := plainOpening.FindStringSubmatch(clause)
	if opening == nil {
		return clause
	}
	if _, isProcess := diffusion.Named(opening[1]); isProcess || ranking.IsError(opening[1]) {
		return clause
	}
	return Capitalized(clause)
}

// Capitalized starts text with a capital.
func Capitalized(text string) string {
	initial, size := utf8.DecodeRuneInString(text)
	return string(unicode.ToUpper(initial)) + text[size:]
}

// Printable keeps a user's text from moving the cursor or breaking a line.
func Printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsGraphic(r) {
			return r
		}
		return ' '
	}, text)
}
