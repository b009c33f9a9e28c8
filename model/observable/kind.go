package observable

import "strings"

// A Kind is the statistic that a test takes of its function.
type Kind uint8

// The kinds of test. For a Variance or a Skewness, the test's Value, Gradient and Terms are those of L·e.
// The numbers are stored in checkpoints.
const (
	Mean        Kind = iota // of any expression
	Variance                // var(L), for an affine L
	Skewness                // skew(L): its third cumulant over the cube of its standard deviation
	Probability             // X > c or X < c: the mean of a function that is 1 or 0
	Law                     // law(X): the whole distribution
)

// Distributional reports whether the statistic sees the shape of the law on its own scale of √α.
// A model's error is then of order ½.
func (k Kind) Distributional() bool { return k == Skewness || k == Probability || k == Law }

// statistics names the kinds that are written as functions.
var statistics = map[string]Kind{"var": Variance, "skew": Skewness, "law": Law}

const standsAlone = "%s(…) must be the whole test; put the rest inside it, or list separate tests"

// test reads a whole test.
func (p *parser) test() (expr, Kind, error) {
	name := namePattern.FindString(p.rest())
	kind := statistics[name]
	if kind != Mean {
		x, err := p.statistic(name, kind)
		return x, kind, err
	}
	x, err := p.sum()
	if err != nil || !p.nextIsOneOf("<>≤≥") {
		return x, Mean, err
	}
	x, err = p.comparison(x)
	return x, Probability, err
}

func (p *parser) nextIsOneOf(characters string) bool {
	return strings.IndexAny(p.rest(), characters) == 0
}

func (p *parser) statistic(name string, kind Kind) (expr, error) {
	start := p.pos
	p.accept(name)
	x, err := p.argument(name)
	switch {
	case err != nil:
		return x, err
	case kind != Law && !x.isAffine():
		return x, p.fail(start, "%[1]s takes a linear expression, such as %[1]s(theta1) or %[1]s(value(0) - 2*theta1); "+
			"for another f, test its powers or law(f)", name)
	case p.nextIsOneOf("+-*/^<>"):
		return x, p.fail(p.pos, standsAlone, name)
	}
	return x, nil
}

// comparison reads what follows the left side of X > c or X < c.
func (p *parser) comparison(left expr) (expr, error) {
	at, sign := p.here(), 1.0
	if p.accept("<") {
		sign = -1
	} else {
		p.accept(">")
	}
	if p.nextIsOneOf("=≤≥") {
		return left, p.fail(at, "a comparison is strict; write > or <")
	}
	right, err := p.sum()
	if err != nil {
		return right, err
	}
	excess := add(scale(sign, left), scale(-sign, right))
	if excess.isConstant() {
		return excess, p.fail(at, "the comparison does not depend on θ; compare as in theta1 > 0")
	}
	return expr{node: indicator{excess}, rough: true, rows: excess.rows}, p.check(at, excess)
}
