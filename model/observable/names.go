package observable

import (
	"regexp"
	"strconv"
	"strings"
)

const neverClosed = "this ( is never closed; add a )"

var (
	coordinatePattern = regexp.MustCompile(`^(theta|err|w)(\d+)$`)
	// nearCoordinate matches other ways of typing a coordinate.
	nearCoordinate = regexp.MustCompile(`(?i)^(?:(theta|θ)|err|error)_?\pN*$`)
)

// name reads the rest of the primary whose name began at start.
func (p *parser) name(start int, name string) (expr, error) {
	_, isStatistic := statistics[name]
	exact, near := coordinatePattern.FindStringSubmatch(name), nearCoordinate.FindStringSubmatch(name)
	switch {
	case isStatistic:
		return expr{}, p.fail(start, standsAlone, name)
	case name == "sqerr":
		return p.atom(start, name, squaredError)
	case name == "abs" || name == "sqrt":
		return p.function(start, name)
	case name == "value" || valueErrors[name] != nil:
		return p.aboutValues(start, name)
	case exact != nil:
		return p.coordinate(start, exact[1], exact[2])
	case near != nil:
		stem := "err"
		if near[1] != "" {
			stem = "theta"
		}
		return expr{}, p.fail(start, "unknown name %q; write a coordinate as %s", excerpt(name), p.coordinates(stem))
	}
	return expr{}, p.fail(start, "unknown name %q; a test is made of %s, %s, sqerr, msve, mspbe, rms, value(s), abs(…) and sqrt(…), "+
		"joined by + - * / ^, or is var(…), skew(…), law(…) or a comparison with < or >",
		excerpt(name), p.coordinates("theta"), p.coordinates("err"))
}

func (p *parser) coordinates(stem string) string {
	if p.system.Width == 1 {
		return stem + "1"
	}
	return stem + "1 … " + stem + strconv.Itoa(p.system.Width)
}

func (p *parser) coordinate(start int, stem, digits string) (expr, error) {
	s := p.system
	i, err := strconv.Atoi(digits)
	switch {
	case stem == "w" && s.D == s.Width:
		return expr{}, p.fail(start, "there is no w%s, because %s has no second weights; use %s, or a gradient method",
			excerpt(digits), s.Algorithm, p.coordinates("theta"))
	case err != nil || i > s.Width:
		return expr{}, p.fail(start, "there is no %s, because θ has dimension %d; use %s", excerpt(stem+digits), s.Width, p.coordinates(stem))
	case i == 0:
		return expr{}, p.fail(start, "coordinates count from 1; the first is %s1", stem)
	case stem == "err":
		return affine(0, coordinate(i-1)), nil
	case stem == "w":
		i += s.Width
	}
	return affine(s.ThetaStar[i-1], coordinate(i-1)), nil
}

// aboutValues reads a name that needs states with features and values.
func (p *parser) aboutValues(start int, name string) (expr, error) {
	switch {
	case p.system.Source.Features == nil:
		return expr{}, p.fail(start, "%s needs features and rewards, and a problem given by its updates has none; use %s or sqerr",
			name, p.coordinates("theta"))
	case name == "value":
		return p.value()
	}
	return p.atom(start, name, valueErrors[name])
}

func (p *parser) atom(start int, name string, build atomBuilder) (expr, error) {
	if p.atoms[name].node == nil {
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
			label, _, ok = strings.Cut(p.text[p.pos:], quote)
			if ok {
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
