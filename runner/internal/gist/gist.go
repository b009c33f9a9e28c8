// Package gist tells which warnings and notes are of one kind, so that a sweep can give each kind once, with a count.
package gist

import (
	"fmt"
	"regexp"
	"strings"
	"sync"

	"github.com/tdsde/tdsde/model/algorithm"
	"github.com/tdsde/tdsde/model/diffusion"
	"github.com/tdsde/tdsde/runner/internal/lists"
)

// particulars matches a list of numbers, times, algorithms or processes.
var particulars = sync.OnceValue(func() *regexp.Regexp {
	names := diffusion.Names(diffusion.Processes())
	for _, kind := range algorithm.Kinds() {
		names = append(names, strings.TrimSuffix(kind.DisplayName, "(λ)"))
	}
	const number = `\d(?:[\d.,e^+-]*\d)?(?: ?(?:s|m|min|h|more)\b)?`
	one := `(?:\b(?:` + strings.Join(names, "|") + `)\b(?:\([\d.e-]+\))?|` + number + `)`
	return regexp.MustCompile(one + `(?:(?:, | and )` + one + `)*`)
})

var assumption = regexp.MustCompile(`\bA\d\b`)

// Of is the same for texts that differ only in their particulars.
func Of(text string) string {
	return assumption.FindString(text) + particulars().ReplaceAllString(text, "")
}

// A Tally collects what is said of the variants of a sweep. It keeps one text of each kind.
type Tally struct {
	kinds  []*Kind
	byGist map[string]*Kind
}

// A Kind has the first text of its kind, and the variants of which such a thing is said.
type Kind struct {
	Text     string
	Variants []string
	Varies   bool // the others' texts are not all the same
}

// Add takes in all that is said of one variant.
func (t *Tally) Add(variant string, texts []string) {
	if t.byGist == nil {
		t.byGist = map[string]*Kind{}
	}
	for _, text := range texts {
		gist := Of(text)
		kind := t.byGist[gist]
		if kind == nil {
			kind = &Kind{Text: text, Variants: []string{variant}}
			t.kinds, t.byGist[gist] = append(t.kinds, kind), kind
		}
		if lists.Last(kind.Variants) != variant {
			kind.Variants = append(kind.Variants, variant)
		}
		kind.Varies = kind.Varies || text != kind.Text
	}
}

// Lines writes each kind after the variants that it is about, of so many in all.
func (t *Tally) Lines(variants int) []string {
	return lists.Map(t.kinds, func(k *Kind) string { return k.subject(variants) + ": " + k.Text })
}

func (k *Kind) subject(variants int) string {
	switch count := len(k.Variants); {
	case count == 1:
		return k.Variants[0]
	case count == variants && !k.Varies:
		return "Every variant"
	default:
		return fmt.Sprintf("%d of %d variants, such as %s", count, variants, k.Variants[0])
	}
}
