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
func (p *parser) name(start int, name string) expr {
	needsValues := name == "value" || valueErrors[name] != nil
	if needsValues && p.system.Source.Features == nil {
		p.fail(start, "%s needs features and rewards, and a problem given by its updates has none; use %s or sqerr",
			name, p.coordinates("theta"))
	}
	switch {
	case name == "abs":
		return absolute(p.argument(name))
	case name == "sqrt":
		return p.squareRoot(start)
	case name == "value":
		return p.value()
	case name == "sqerr":
		return p.atom(start, name, squaredError)
	case needsValues:
		return p.atom(start, name, valueErrors[name])
	}
	match := coordinatePattern.FindStringSubmatch(name)
	if match == nil {
		p.failUnknown(start, name)
	}
	return p.coordinate(start, match[1], match[2])
}

// failUnknown explains a name that cannot stand in an expression.
func (p *parser) failUnknown(start int, name string) {
	if _, isStatistic := statistics[name]; isStatistic {
		p.fail(start, standsAlone, name)
	}
	if near := nearCoordinate.FindStringSubmatch(name); near != nil {
		stem := "err"
		if near[1] != "" {
			stem = "theta"
		}
		p.fail(start, "unknown name %q; write a coordinate as %s", excerpt(name), p.coordinates(stem))
	}
	p.fail(start, "unknown name %q; a test is made of %s, %s, sqerr, msve, mspbe, rms, value(s), abs(…) and sqrt(…), "+
		"joined by + - * / ^, or is auc(…), var(…), skew(…), law(…) or a comparison with < or >",
		excerpt(name), p.coordinates("theta"), p.coordinates("err"))
}

// coordinates lists the names that begin with a stem, for a message.
func (p *parser) coordinates(stem string) string {
	if p.system.Width == 1 {
		return stem + "1"
	}
	return stem + "1 … " + stem + strconv.Itoa(p.system.Width)
}

// coordinate returns one of theta1…, err1… and w1….
func (p *parser) coordinate(start int, stem, digits string) expr {
	s := p.system
	i, err := strconv.Atoi(digits)
	switch {
	case stem == "w" && s.D == s.Width:
		p.fail(start, "there is no w%s, because %s has no second weights; use %s, or a gradient method",
			excerpt(digits), s.Algorithm, p.coordinates("theta"))
	case err != nil || i > s.Width:
		p.fail(start, "there is no %s, because θ has dimension %d; use %s",
			excerpt(stem+digits), s.Width, p.coordinates(stem))
	case i == 0:
		p.fail(start, "coordinates count from 1; the first is %s1", stem)
	case stem == "err":
		return affine(0, coordinate(i-1))
	case stem == "w":
		i += s.Width
	}
	return affine(s.ThetaStar[i-1], coordinate(i-1))
}

func (p *parser) atom(start int, name string, build atomBuilder) expr {
	if _, built := p.atoms[name]; !built {
		p.atoms[name] = p.checked(start, build(p.system))
	}
	return p.atoms[name]
}

// squareRoot reads what follows the sqrt at start.
func (p *parser) squareRoot(start int) expr {
	x := p.argument("sqrt")
	if x.isConstant() && x.offset < 0 {
		p.fail(start, "the square root of the negative number %g; write sqrt(abs(…))", x.offset)
	}
	return squareRoot(x)
}

// value reads the state in value(s).
func (p *parser) value() expr {
	open := p.here()
	if !p.accept("(") {
		p.fail(open, "value needs a state in parentheses, as in value(0)")
	}
	start := p.here()
	label, ok := p.label()
	if !ok || !p.accept(")") {
		p.fail(open, neverClosed+" after the state, and put a label with parentheses or quotes in quotes")
	}
	x, err := stateValue(p.system, label)
	if err != nil {
		p.fail(start, "%v", err)
	}
	return p.checked(start, x)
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
