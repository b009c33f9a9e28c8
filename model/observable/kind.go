package observable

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
var statistics = map[string]Kind{running: Mean, "var": Variance, "skew": Skewness, "law": Law}

const standsAlone = "%s(…) must be the whole test; put the rest inside it, or list separate tests"

// running is the one statistic that is a Mean, over the steps as well as the paths.
const running = "auc"

// test reads a whole test.
func (p *parser) test() (expr, Kind) {
	name := namePattern.FindString(p.rest())
	p.isRunning = name == running
	if kind, isStatistic := statistics[name]; isStatistic {
		return p.statistic(name, kind), kind
	}
	x := p.sum()
	if p.nextIsOneOf("<>≤≥") {
		return p.comparison(x), Probability
	}
	return x, Mean
}

// statistic reads auc(…), var(…), skew(…) or law(…), and returns its argument.
func (p *parser) statistic(name string, kind Kind) expr {
	start := p.here()
	p.accept(name)
	x := p.argument(name)
	switch {
	case (kind == Variance || kind == Skewness) && !x.isAffine():
		p.fail(start, "%[1]s takes a linear expression, such as %[1]s(theta1) or %[1]s(value(0) - 2*theta1); "+
			"for another f, test its powers or law(f)", name)
	case p.nextIsOneOf("+-*/^<>"):
		p.fail(p.here(), standsAlone, name)
	}
	return x
}

// comparison reads what follows the left side of X > c or X < c.
func (p *parser) comparison(left expr) expr {
	at := p.here()
	sign := 1.0
	if p.accept("<") {
		sign = -1
	} else {
		p.accept(">")
	}
	if p.nextIsOneOf("=≤≥") {
		p.fail(at, "a comparison is strict; write > or <")
	}
	right := p.sum()
	excess := add(scale(sign, left), scale(-sign, right))
	if excess.isConstant() {
		p.fail(at, "the comparison does not depend on θ; compare as in theta1 > 0")
	}
	return expr{node: indicator{p.checked(at, excess)}, rough: true, rows: excess.rows}
}
