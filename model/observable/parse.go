package observable

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/tdsde/tdsde/model"
)

// The grammar:
//
//	test    = "var" group | sum
//	sum     = product { ("+" | "-") product }
//	product = signed { ("*" | "/") signed }
//	signed  = ("+" | "-") signed | primary [ "^" signed ]
//	primary = number | group | name
//	group   = "(" sum ")"
type parser struct {
	system *model.System
	text   string
	pos    int
	depth  int
	atoms  map[string]expr // sqerr and msve, built once
}

// minus is the sign that typeset text has in place of a hyphen.
const minus = "−"

var (
	numberPattern = regexp.MustCompile(`^(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?`)
	namePattern   = regexp.MustCompile(`^\pL[\pL\pN_]*`)
)

func parse(text string, s *model.System) (x expr, variance bool, err error) {
	if len(text) > MaxLength {
		return x, false, fmt.Errorf("test %q is %d bytes long and the limit is %d; split it into several tests", excerpt(text), len(text), MaxLength)
	}
	p := &parser{system: s, text: text, atoms: map[string]expr{}}
	if variance = namePattern.FindString(p.rest()) == "var"; variance {
		x, err = p.variance()
	} else {
		x, err = p.sum()
	}
	if err == nil && p.rest() != "" {
		err = p.unexpected()
	}
	return x, variance, err
}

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

func (p *parser) fail(pos int, format string, args ...any) error {
	column := utf8.RuneCountInString(p.text[:pos]) + 1
	return fmt.Errorf("test %q, character %d: %s", excerpt(p.text), column, fmt.Sprintf(format, args...))
}

func excerpt(text string) string {
	const shown = 60
	if utf8.RuneCountInString(text) > shown {
		return fmt.Sprintf("%.*s…", shown, text)
	}
	return text
}

// unexpected explains what follows a complete expression.
func (p *parser) unexpected() error {
	next, _ := utf8.DecodeRuneInString(p.rest())
	switch {
	case next == ')':
		return p.fail(p.pos, "this ) closes nothing; remove it or add its (")
	case next == ',':
		return p.fail(p.pos, "unexpected comma; list each test on its own, and write decimals with a point")
	case next == '(' || unicode.IsLetter(next) || unicode.IsDigit(next):
		return p.fail(p.pos, "an operator is missing; write a product with *, as in 2*theta1")
	}
	return p.fail(p.pos, "unexpected %q; the operators are + - * / ^", next)
}

// check refuses the result of the operation at pos if it passes a limit.
func (p *parser) check(pos int, x expr) error {
	if x.degree > MaxDegree {
		return p.fail(pos, "the degree reaches %g and the limit is %d; use a lower power", math.Ceil(x.degree), MaxDegree)
	}
	ok := finite(x.offset)
	switch n := x.node.(type) {
	case linear:
		for _, term := range n {
			ok = ok && finite(term.weight)
		}
	case sum:
		for _, part := range n {
			ok = ok && finite(part.weight)
		}
	}
	if !ok {
		return p.fail(pos, "the result is too large for a 64-bit number; scale the test down")
	}
	return nil
}

func (p *parser) variance() (expr, error) {
	start := p.pos
	p.accept("var")
	x, err := p.argument("var")
	switch {
	case err != nil:
		return x, err
	case !x.isAffine():
		return x, p.fail(start, "var takes a linear expression, such as var(theta1) or var(value(0) - 2*theta1); for another f, test f and f^2")
	case p.rest() != "" && strings.ContainsAny(p.rest()[:1], "+-*/^"):
		return x, p.fail(p.pos, varStandsAlone)
	}
	return x, nil
}

func (p *parser) sum() (expr, error) {
	total, err := p.product()
	for err == nil {
		at := p.here()
		sign := p.sign()
		if sign == 0 {
			break
		}
		var term expr
		if term, err = p.product(); err == nil {
			total = add(total, scale(sign, term))
			err = p.check(at, total)
		}
	}
	return total, err
}

func (p *parser) product() (expr, error) {
	total, err := p.signed()
	for err == nil {
		at := p.here()
		var factor expr
		switch {
		case p.accept("**"):
			return total, p.fail(at, "write a power with ^, as in theta1^2, not with **")
		case p.accept("*"):
			factor, err = p.signed()
		case p.accept("/"):
			factor, err = p.reciprocal(at)
		default:
			return total, nil
		}
		if err == nil {
			total = multiply(total, factor)
			err = p.check(at, total)
		}
	}
	return total, err
}

func (p *parser) reciprocal(at int) (expr, error) {
	x, err := p.signed()
	switch {
	case err != nil:
		return x, err
	case !x.isConstant():
		return x, p.fail(at, "a test cannot divide by something that depends on θ; divide by a number")
	case x.offset == 0:
		return x, p.fail(at, "division by zero; divide by another number")
	}
	return constant(1 / x.offset), nil
}

func (p *parser) signed() (expr, error) {
	if p.depth > MaxNesting {
		return expr{}, p.fail(p.here(), "the expression is nested more than %d deep; simplify it", MaxNesting)
	}
	p.depth++
	defer func() { p.depth-- }()
	if sign := p.sign(); sign != 0 {
		x, err := p.signed()
		if err != nil {
			return x, err
		}
		return scale(sign, x), nil
	}
	base, err := p.primary()
	if at := p.here(); err == nil && p.accept("^") {
		return p.power(at, base)
	}
	return base, err
}

func (p *parser) power(at int, base expr) (expr, error) {
	exponent, err := p.signed()
	n := exponent.offset
	switch {
	case err != nil:
		return base, err
	case !exponent.isConstant():
		return base, p.fail(at, "an exponent cannot depend on θ; use a whole number")
	case n != math.Trunc(n):
		return base, p.fail(at, "the exponent %g is not a whole number; for a root write sqrt(…), as in sqrt(abs(theta1))", n)
	case !base.isConstant() && (n < 0 || n > MaxDegree):
		return base, p.fail(at, "the exponent %g is out of range; use one from 0 to %d", n, MaxDegree)
	case base.offset == 0 && n < 0:
		return base, p.fail(at, "a negative power of zero; use another base")
	case math.Abs(n) > math.MaxInt32:
		return base, p.fail(at, "the exponent %g is too large; use a smaller one", n)
	}
	x := raise(base, int(n))
	return x, p.check(at, x)
}

func (p *parser) primary() (expr, error) {
	rest := p.rest()
	start := p.pos
	if number := numberPattern.FindString(rest); number != "" {
		p.pos += len(number)
		c, _ := strconv.ParseFloat(number, 64) // out of range gives ±Inf, which check refuses
		return constant(c), p.check(start, constant(c))
	}
	if name := namePattern.FindString(rest); name != "" {
		p.pos += len(name)
		return p.name(start, name)
	}
	if p.accept("(") {
		return p.group(start)
	}
	if rest == "" {
		return expr{}, p.fail(start, "the test ends too soon; add a number or a name such as theta1")
	}
	next, _ := utf8.DecodeRuneInString(rest)
	if next == '|' {
		return expr{}, p.fail(start, "write an absolute value as abs(…), and ‖θ − θ*‖² as sqerr")
	}
	return expr{}, p.fail(start, "unexpected %q; a number, a ( or a name such as theta1 belongs here", next)
}

// group reads what follows the parenthesis opened at start.
func (p *parser) group(start int) (expr, error) {
	x, err := p.sum()
	switch {
	case err != nil || p.accept(")"):
		return x, err
	case p.rest() == "":
		return x, p.fail(start, neverClosed)
	}
	return x, p.unexpected()
}

func (p *parser) argument(function string) (expr, error) {
	start := p.here()
	if !p.accept("(") {
		return expr{}, p.fail(start, "%s needs parentheses, as in %[1]s(theta1)", function)
	}
	return p.group(start)
}
