package observable

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"unicode/utf8"

	"github.com/tdsde/tdsde/model"
)

// The grammar:
//
//	test    = ("var" | "skew" | "law") group | sum [ ("<" | ">") sum ]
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
	atoms  map[string]expr // sqerr and its like, built once
}

var (
	numberPattern = regexp.MustCompile(`^(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?`)
	namePattern   = regexp.MustCompile(`^\pL[\pL\pN_]*`)
)

func parse(text string, s *model.System) (expr, Kind, error) {
	if len(text) > MaxLength {
		return expr{}, Mean, fmt.Errorf("test %q is %d bytes long and the limit is %d; split it into several tests",
			excerpt(text), len(text), MaxLength)
	}
	p := &parser{system: s, text: text, atoms: map[string]expr{}}
	x, kind, err := p.test()
	if err == nil && p.rest() != "" {
		err = p.unexpected()
	}
	return x, kind, err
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
		term, err = p.product()
		if err == nil {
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
	sign := p.sign()
	if sign != 0 {
		x, err := p.signed()
		if err != nil {
			return x, err
		}
		return scale(sign, x), nil
	}
	base, err := p.primary()
	at := p.here()
	if err == nil && p.accept("^") {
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
	number, name := numberPattern.FindString(rest), namePattern.FindString(rest)
	if number != "" {
		p.pos += len(number)
		c, _ := strconv.ParseFloat(number, 64) // out of range gives ±Inf, which check refuses
		return constant(c), p.check(start, constant(c))
	}
	if name != "" {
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
