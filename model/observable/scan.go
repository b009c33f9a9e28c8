package observable

import (
	"fmt"
	"math"
	"strings"
	"unicode"
	"unicode/utf8"
)

// minus is the sign that typeset text has in place of a hyphen.
const minus = "−"

// rest skips spaces and returns the unread text.
func (p *parser) rest() string {
	rest := strings.TrimLeftFunc(p.text[p.pos:], unicode.IsSpace)
	p.pos = len(p.text) - len(rest)
	return rest
}

// here returns the position of the next token.
func (p *parser) here() int { return len(p.text) - len(p.rest()) }

func (p *parser) accept(token string) bool {
	found := strings.HasPrefix(p.rest(), token)
	if found {
		p.pos += len(token)
	}
	return found
}

func (p *parser) nextIsOneOf(characters string) bool {
	return strings.IndexAny(p.rest(), characters) == 0
}

// sign reads a + or a −, and returns 0 if there is neither.
func (p *parser) sign() float64 {
	switch {
	case p.accept("+"):
		return 1
	case p.accept("-") || p.accept(minus):
		return -1
	}
	return 0
}

// fail ends the parse with a mistake at a position. It does not return.
func (p *parser) fail(pos int, format string, args ...any) {
	column := utf8.RuneCountInString(p.text[:pos]) + 1
	panic(mistake{fmt.Errorf("test %q, character %d: %s", excerpt(p.text), column, fmt.Sprintf(format, args...))})
}

func excerpt(text string) string {
	const shown = 60
	if utf8.RuneCountInString(text) > shown {
		return fmt.Sprintf("%.*s…", shown, text)
	}
	return text
}

// failUnexpected explains what follows a complete expression.
func (p *parser) failUnexpected() {
	at := p.here()
	switch next, _ := utf8.DecodeRuneInString(p.rest()); {
	case next == ')':
		p.fail(at, "this ) closes nothing; remove it or add its (")
	case next == ',':
		p.fail(at, "unexpected comma; list each test on its own, and write decimals with a point")
	case p.nextIsOneOf("<>≤≥="):
		p.fail(at, "a test can be one comparison, X > c or X < c, outside all parentheses; for a range, list both ends")
	case next == '(', unicode.IsLetter(next), unicode.IsDigit(next):
		p.fail(at, "an operator is missing; write a product with *, as in 2*theta1")
	default:
		p.fail(at, "unexpected %q; the operators are + - * / ^", next)
	}
}

// checked returns the result of the operation at pos, and fails if it passes a limit.
func (p *parser) checked(pos int, x expr) expr {
	if x.degree > maxDegree {
		p.fail(pos, "the degree reaches %g and the limit is %d; use a lower power", math.Ceil(x.degree), maxDegree)
	}
	if !x.isFinite() {
		p.fail(pos, "the result is too large for a 64-bit number; scale the test down")
	}
	return x
}
