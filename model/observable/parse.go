package observable

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"unicode/utf8"

	"github.com/tdsde/tdsde/model"
)

// A parser reads a test by recursive descent, with one method for each rule of the grammar:
//
//	test    = ("auc" | "var" | "skew" | "law") group | sum [ ("<" | ">") sum ]
//	sum     = product { ("+" | "-") product }
//	product = signed { ("*" | "/") signed }
//	signed  = ("+" | "-") signed | primary [ "^" signed ]
//	primary = number | group | name
//	group   = "(" sum ")"
//
// The first mistake ends it: fail panics with a mistake, which parse returns as its error.
type parser struct {
	system *model.System
	text   string
	pos    int             // of the first unread byte
	depth  int             // of nesting
	atoms  map[string]expr // sqerr and its like, built once

	isRunning bool // the test is an auc
}

type mistake struct{ error }

var (
	numberPattern = regexp.MustCompile(`^(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?`)
	namePattern   = regexp.MustCompile(`^\pL[\pL\pN_]*`)
)

func newParser(text string, s *model.System) *parser {
	return &parser{system: s, text: text, atoms: map[string]expr{}}
}

func (p *parser) parse() (x expr, kind Kind, err error) {
	if text := p.text; len(text) > maxLength {
		return x, kind, fmt.Errorf("test %q is %d bytes long and the limit is %d; split it into several tests",
			excerpt(text), len(text), maxLength)
	}
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case mistake:
			err = cause.error
		default:
			panic(cause)
		}
	}()
	x, kind = p.test()
	if p.rest() != "" {
		p.failUnexpected()
	}
	return x, kind, nil
}

func (p *parser) sum() expr {
	total := p.product()
	for {
		at := p.here()
		sign := p.sign()
		if sign == 0 {
			return total
		}
		term := scale(sign, p.product())
		total = p.checked(at, add(total, term))
	}
}

func (p *parser) product() expr {
	total := p.signed()
	for {
		at := p.here()
		switch {
		case p.accept("**"):
			p.fail(at, "write a power with ^, as in theta1^2, not with **")
		case p.accept("*"):
			total = multiply(total, p.signed())
		case p.accept("/"):
			total = multiply(total, p.reciprocal(at))
		default:
			return total
		}
		p.checked(at, total)
	}
}

// reciprocal reads what follows the / at a position.
func (p *parser) reciprocal(at int) expr {
	divisor := p.signed()
	switch {
	case !divisor.isConstant():
		p.fail(at, "a test cannot divide by something that depends on θ; divide by a number")
	case divisor.offset == 0:
		p.fail(at, "division by zero; divide by another number")
	}
	return constant(1 / divisor.offset)
}

func (p *parser) signed() expr {
	if p.depth > maxNesting {
		p.fail(p.here(), "the expression is nested more than %d deep; simplify it", maxNesting)
	}
	p.depth++
	defer func() { p.depth-- }()
	if sign := p.sign(); sign != 0 {
		return scale(sign, p.signed())
	}
	base := p.primary()
	if at := p.here(); p.accept("^") {
		return p.power(at, base)
	}
	return base
}

// power reads what follows the ^ at a position.
func (p *parser) power(at int, base expr) expr {
	exponent := p.signed()
	n := exponent.offset
	inRange := n >= 0 && n <= maxDegree
	switch {
	case !exponent.isConstant():
		p.fail(at, "an exponent cannot depend on θ; use a whole number")
	case n != math.Trunc(n):
		p.fail(at, "the exponent %g is not a whole number; for a root write sqrt(…), as in sqrt(abs(theta1))", n)
	case !base.isConstant() && !inRange:
		p.fail(at, "the exponent %g is out of range; use one from 0 to %d", n, maxDegree)
	case base.offset == 0 && n < 0:
		p.fail(at, "a negative power of zero; use another base")
	case math.Abs(n) > math.MaxInt32:
		p.fail(at, "the exponent %g is too large; use a smaller one", n)
	}
	return p.checked(at, raise(base, int(n)))
}

func (p *parser) primary() expr {
	start, rest := p.here(), p.rest()
	if number := numberPattern.FindString(rest); number != "" {
		p.accept(number)
		c, _ := strconv.ParseFloat(number, 64) // out of range gives ±Inf, which is refused
		return p.checked(start, constant(c))
	}
	if name := namePattern.FindString(rest); name != "" {
		p.accept(name)
		return p.name(start, name)
	}
	switch next, _ := utf8.DecodeRuneInString(rest); {
	case rest == "":
		p.fail(start, "the test ends too soon; add a number or a name such as theta1")
	case next == '|':
		p.fail(start, "write an absolute value as abs(…), and ‖θ − θ*‖² as sqerr")
	case next != '(':
		p.fail(start, "unexpected %q; a number, a ( or a name such as theta1 belongs here", next)
	}
	return p.group()
}

// group reads a sum in parentheses. The next character is the first of them.
func (p *parser) group() expr {
	open := p.here()
	p.accept("(")
	x := p.sum()
	if p.rest() == "" {
		p.fail(open, neverClosed)
	}
	if !p.accept(")") {
		p.failUnexpected()
	}
	return x
}

// argument reads the group that follows a function's name.
func (p *parser) argument(function string) expr {
	if !p.nextIsOneOf("(") {
		p.fail(p.here(), "%s needs parentheses, as in %[1]s(theta1)", function)
	}
	return p.group()
}
