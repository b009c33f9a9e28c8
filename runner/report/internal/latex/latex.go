// Package latex writes a table of the summary as a tabular that needs only the package booktabs.
//
// Numbers and tests are set as mathematics (latex.go). All else is text, however it is spelled (text.go).
package latex

import (
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tdsde/tdsde/runner/internal/lists"
	"github.com/tdsde/tdsde/runner/report/internal/notation"
)

// A Table is rows of text as a terminal shows them.
type Table struct {
	Title  string
	Header []string
	Rows   [][]string
	// Keys are the headings of the columns of swept values, which may be a user's own labels.
	Keys []string
}

// Tabular returns the table, under its title as a comment.
func (t Table) Tabular() []byte {
	var b strings.Builder
	line := func(cells []string, write func(heading, cell string) string) {
		written := make([]string, len(cells))
		for i, cell := range cells {
			written[i] = write(t.Header[i], cell)
		}
		b.WriteString(strings.Join(written, " & ") + " \\\\\n")
	}
	b.WriteString("% " + strings.Join(strings.Fields(t.Title), " ") + "\n")
	b.WriteString("\\begin{tabular}{" + t.columns() + "}\n\\toprule\n")
	line(t.Header, t.heading)
	b.WriteString("\\midrule\n")
	for _, row := range t.Rows {
		line(row, t.cell)
	}
	b.WriteString("\\bottomrule\n\\end{tabular}\n")
	return []byte(b.String())
}

// columns lets those that hold sentences wrap.
func (t Table) columns() (kinds string) {
	const longest = 45
	for i := range t.Header {
		if slices.ContainsFunc(t.Rows, func(row []string) bool { return utf8.RuneCountInString(row[i]) > longest }) {
			kinds += `p{0.35\linewidth}`
		} else {
			kinds += "l"
		}
	}
	return kinds
}

func (t Table) heading(heading, _ string) string {
	if slices.Contains(t.Keys, heading) {
		return Text(notation.Key(heading))
	}
	return phrase(heading)
}

func (t Table) cell(heading, cell string) string {
	if slices.Contains(t.Keys, heading) && !estimate.MatchString(cell) {
		return Text(notation.Value(heading, cell))
	}
	return phrase(cell)
}

const number = `[-+]?\d+(?:\.\d+)?(?:e[-+]?\d+|\^-?\d+)?`

var (
	estimate   = regexp.MustCompile(`^` + number + `(?: ± (?:` + number + `|\?))?$`)
	wordsOf    = regexp.MustCompile(number + ` ± (?:` + number + `|\?)|\S+`)
	punctuated = regexp.MustCompile(`^(\(?)(` + number + `)(%?\)?[,;.]?)$`)
	exponent   = regexp.MustCompile(`e\+?(-?)0*(\d+)`)
	power      = regexp.MustCompile(`\^(-?\d+)`)
)

// phrase sets a test, or else each number and each test among some words.
func phrase(text string) string {
	if typeset, isTest := test(text); isTest {
		return typeset
	}
	return strings.Join(lists.Map(wordsOf.FindAllString(text, -1), word), " ")
}

func word(text string) string {
	if estimate.MatchString(text) {
		return mathematics(text)
	}
	if from, to, _ := strings.Cut(text, "…"); estimate.MatchString(from) && estimate.MatchString(to) {
		return mathematics(from + `\dots ` + to)
	}
	if parts := punctuated.FindStringSubmatch(text); parts != nil {
		return parts[1] + mathematics(parts[2]) + Text(parts[3])
	}
	bare := strings.TrimRight(text, ",;:")
	if typeset, isTest := test(bare); isTest {
		return typeset + text[len(bare):]
	}
	return Text(text)
}

func mathematics(numbers string) string {
	numbers = power.ReplaceAllString(numbers, `^{$1}`)
	numbers = exponent.ReplaceAllString(numbers, `\times10^{$1$2}`)
	return "$" + strings.ReplaceAll(numbers, "±", `\pm`) + "$"
}

var (
	namesQuantity = regexp.MustCompile(`theta\d|err\d|sqerr|msve|mspbe|rms|value|w\d`)
	// ownScripts are those that package notation writes with braces. Any others are part of a state's label.
	ownScripts = regexp.MustCompile(`V_\{θ\}|\^\{[−\d./]+\}`)
)

func test(text string) (typeset string, isTest bool) {
	written := notation.Test(text)
	if written == text || !namesQuantity.MatchString(text) {
		return "", false
	}
	scripts := ownScripts.FindAllString(written, -1)
	for i, between := range ownScripts.Split(written, -1) {
		typeset += Text(between)
		if i < len(scripts) {
			typeset += "$" + strings.NewReplacer("θ", `\theta`, "−", "-").Replace(scripts[i]) + "$"
		}
	}
	return typeset, true
}
