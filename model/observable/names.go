package observable

import (
	"regexp"
	"strconv"
	"strings"
)

const (
	varStandsAlone = "var(…) must be the whole test; put factors inside it, or list the variances as separate tests"
	neverClosed    = "this ( is never closed; add a )"
)

var (
	coordinatePattern = regexp.MustCompile(`^(theta|err)(\d+)$`)
	// nearCoordinate matches other ways of typing a coordinate.
	nearCoordinate = regexp.MustCompile(`(?i)^(?:(theta|θ)|err|error)_?\pN*$`)
)

// name reads the rest of the primary whose name began at start.
func (p *parser) name(start int, name string) (expr, error) {
	switch name {
	case "sqerr", "msve":
		return p.atom(start, name)
	case "value":
		return p.value()
	case "abs", "sqrt":
		return p.function(start, name)
	case "var":
		return expr{}, p.fail(start, varStandsAlone)
	}
	if match := coordinatePattern.FindStringSubmatch(name); match != nil {
		return p.coordinate(start, match[1], match[2])
	}
	if match := nearCoordinate.FindStringSubmatch(name); match != nil {
		stem := "err"
		if match[1] != "" {
			stem = "theta"
		}
		return expr{}, p.fail(start, "unknown name %q; write a coordinate as %s", excerpt(name), p.coordinates(stem))
	}
	return expr{}, p.fail(start, "unknown name %q; a test is made of %s, %s, sqerr, msve, value(s), abs(…) and sqrt(…), joined by + - * / ^, or is var(…)",
		excerpt(name), p.coordinates("theta"), p.coordinates("err"))
}

func (p *parser) coordinates(stem string) string {
	if p.system.D == 1 {
		return stem + "1"
	}
	return stem + "1 … " + stem + strconv.Itoa(p.system.D)
}

func (p *parser) coordinate(start int, stem, digits string) (expr, error) {
	i, err := strconv.Atoi(digits)
	switch {
	case err != nil || i > p.system.D:
		return expr{}, p.fail(start, "there is no %s, because θ has dimension %d; use %s", excerpt(stem+digits), p.system.D, p.coordinates(stem))
	case i == 0:
		return expr{}, p.fail(start, "coordinates count from 1; the first is %s1", stem)
	case stem == "err":
		return affine(0, linear{{i - 1, 1}}), nil
	}
	return affine(p.system.ThetaStar[i-1], linear{{i - 1, 1}}), nil
}

func (p *parser) atom(start int, name string) (expr, error) {
	if _, built := p.atoms[name]; !built {
		build := squaredError
		if name == "msve" {
			build = valueError
		}
		p.atoms[name] = build(p.system)
	}
	return p.atoms[name], p.check(start, p.atoms[name])
}

func (p *parser) function(start int, name string) (expr, error) {
	x, err := p.argument(name)
	switch {
	case err != nil:
		return x, err
	case name == "abs":
		return absolute(x), nil
	case x.isConstant() && x.offset < 0:
		return x, p.fail(start, "the square root of the negative number %g; write sqrt(abs(…))", x.offset)
	}
	return squareRoot(x), nil
}

func (p *parser) value() (expr, error) {
	open := p.here()
	if !p.accept("(") {
		return expr{}, p.fail(open, "value needs a state in parentheses, as in value(0)")
	}
	start := p.here()
	label, ok := p.label()
	if !ok || !p.accept(")") {
		return expr{}, p.fail(open, neverClosed+" after the state, and put a label with parentheses or quotes in quotes")
	}
	x, err := stateValue(p.system, label)
	if err != nil {
		return x, p.fail(start, "%v", err)
	}
	return x, p.check(start, x)
}

// label reads a quoted label, or a bare one up to the parenthesis that closes it.
func (p *parser) label() (label string, ok bool) {
	for _, quote := range []string{`"`, `'`} {
		if p.accept(quote) {
			if label, _, ok = strings.Cut(p.text[p.pos:], quote); ok {
				p.pos += len(label) + len(quote)
			}
			return label, ok
		}
	}
	rest, depth := p.rest(), 0
	for i, c := range rest {
		switch {
		case c == '(':
			depth++
		case c == ')' && depth > 0:
			depth--
		case c == ')':
			p.pos += i
			return strings.TrimSpace(rest[:i]), true
		}
	}
	return "", false
}
