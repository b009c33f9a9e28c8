// Package notation writes what an experiment file spells as code, its tests and
// its keys, as a paper would. The results are text for package chart.
//
// notation.go has the tests, and keys.go the keys and their values.
package notation

import (
	"regexp"
	"strings"

	"github.com/tdsde/tdsde/runner/report/internal/chart"
)

var (
	tokens     = regexp.MustCompile(`value\s*\([^()]*\)|[A-Za-z_]\w*|[\d.]+(?:[eE][-+]?\d+)?|\*\*|\S`)
	coordinate = regexp.MustCompile(`^(theta|err|w)(\d+)$`)
	statistic  = regexp.MustCompile(`^(Var|Skew|AUC)\(`)
	natural    = regexp.MustCompile(`^\d+$`)
)

// A factor is an operand of a test. It needs brackets under a power if it has one of its own.
type factor struct {
	text     string
	hasPower bool
}

var named = map[string]factor{
	"sqerr": {"‖θ − θ*‖²", true}, "msve": {text: "MSVE"}, "mspbe": {text: "MSPBE"}, "rms": {text: "RMS error"},
}

// functions gives what stands before and after the argument.
var functions = map[string][2]string{
	"": {"(", ")"}, "abs": {"|", "|"}, "sqrt": {"√(", ")"},
	"var": {"Var(", ")"}, "skew": {"Skew(", ")"}, "law": {"law of ", ""}, "auc": {"AUC(", ")"},
}

var operators = map[string]string{"+": " + ", "-": " − ", "/": "/", ">": " > ", "<": " < "}

// Test writes a test as mathematics: theta1*theta2 as θ₁θ₂. Text that is no test is returned as it is.
func Test(test string) string {
	p := parser{rest: tokens.FindAllString(test, -1)}
	text := p.expression()
	if p.failed || len(p.rest) > 0 {
		return test
	}
	return text
}

// Argument returns the X of a test such as law(X).
func Argument(test string) string {
	_, inner, _ := strings.Cut(test, "(")
	return strings.TrimSuffix(strings.TrimSpace(inner), ")")
}

// Mean writes the number that the tables give for a test: E[θ₁θ₂], Var(θ₁) or P(θ₁ > 2).
func Mean(test string) string {
	text := Test(test)
	switch whole := strings.TrimSpace(test); {
	case whole == "sqerr":
		return "E" + text
	case named[whole].text != "" || statistic.MatchString(text):
		return text
	case strings.Contains(text, " > ") || strings.Contains(text, " < "):
		return "P(" + text + ")"
	}
	return "E[" + text + "]"
}

type parser struct {
	rest   []string
	failed bool
}

func (p *parser) peek() string {
	if len(p.rest) == 0 {
		return ""
	}
	return p.rest[0]
}

func (p *parser) take() string {
	token := p.peek()
	p.rest = p.rest[min(1, len(p.rest)):]
	return token
}

// expression reads factors and the operators between them. Their order stays, so precedence does not matter.
func (p *parser) expression() string {
	text := p.power()
	for {
		switch operator := p.peek(); {
		case operator == "*":
			p.take()
			text = product(text, p.power())
		case operators[operator] != "":
			text += operators[p.take()] + p.power()
		default:
			return text
		}
	}
}

// product sets two factors side by side, with a dot where that would mislead.
func product(left, right string) string {
	leftNeedsDot := strings.Contains(left, "/") || strings.HasSuffix(left, "error")
	rightNeedsDot := strings.IndexAny(right, "0123456789.−MR") == 0 // a number, a sign, or an error's name
	if leftNeedsDot || rightNeedsDot {
		return left + "·" + right
	}
	return left + right
}

func (p *parser) power() string {
	if p.peek() == "-" {
		p.take()
		return "−" + p.power()
	}
	base := p.factor()
	if next := p.peek(); next != "^" && next != "**" {
		return base.text
	}
	p.take()
	if base.hasPower {
		base.text = "(" + base.text + ")"
	}
	exponent := p.power()
	if natural.MatchString(exponent) {
		return base.text + chart.Superscript(exponent)
	}
	return base.text + "^{" + exponent + "}"
}

func (p *parser) factor() factor {
	if p.peek() == "(" {
		return p.call("")
	}
	token := p.take()
	if _, ok := functions[token]; ok && p.peek() == "(" {
		return p.call(token)
	}
	if f, ok := named[token]; ok {
		return f
	}
	if parts := coordinate.FindStringSubmatch(token); parts != nil {
		i := chart.Subscript(parts[2])
		symbols := map[string]string{"theta": "θ" + i, "w": "w" + i, "err": "(θ" + i + " − θ" + i + "*)"}
		return factor{text: symbols[parts[1]]}
	}
	if state, ok := strings.CutPrefix(token, "value"); ok && strings.HasSuffix(state, ")") {
		return factor{text: "V_{θ}" + strings.TrimSpace(state)}
	}
	p.failed = p.failed || strings.IndexAny(token, "0123456789.") != 0
	return factor{text: token}
}

func (p *parser) call(function string) factor {
	p.take()
	inner := p.expression()
	p.failed = p.take() != ")" || p.failed
	if function == "sqrt" && (inner == "MSVE" || inner == "MSPBE") {
		return factor{text: "√" + inner, hasPower: true}
	}
	return factor{text: functions[function][0] + inner + functions[function][1]}
}

var (
	subscripted = strings.NewReplacer("τ_corr", "τ_{corr}", "t_mix", "t_{mix}", "d_eff", "d_{eff}", "^½", "^{1/2}")
	indexed     = regexp.MustCompile(`(?:θ|\btheta)(\d+)`)
	scientific  = regexp.MustCompile(`(\d)e\+?(-?)0*(\d+)\b`)
)

// Text sets the symbols in a phrase: τ_corr with its subscript, theta1 as θ₁, and 7e-05 as 7×10⁻⁵.
func Text(phrase string) string {
	phrase = indexed.ReplaceAllStringFunc(subscripted.Replace(Test(phrase)), func(name string) string {
		return "θ" + chart.Subscript(indexed.FindStringSubmatch(name)[1])
	})
	return scientific.ReplaceAllStringFunc(phrase, func(number string) string {
		parts := scientific.FindStringSubmatch(number)
		return parts[1] + "×10" + chart.Superscript(parts[2]+parts[3])
	})
}
