package observable

import (
	"strings"
	"testing"

	"github.com/tdsde/tdsde/model/internal/numeric"
)

var refusals = map[string]string{
	"":                              "character 1: the test ends too soon",
	"theta0":                        "count from 1",
	"1 + theta3":                    "character 5: there is no theta3, because θ has dimension 2",
	"err99999999999999999999":       "use err1 … err2",
	"θ1":                            "write a coordinate as theta1 … theta2",
	"theta[1]":                      "write a coordinate as theta1",
	"log(theta1)":                   `unknown name "log"`,
	"theta1**2":                     "write a power with ^",
	"2theta1":                       "character 2: an operator is missing",
	"theta1 theta2":                 "an operator is missing",
	"theta1, theta2":                "list each test on its own",
	"|theta1|":                      "abs(…)",
	"(theta1":                       "never closed",
	"theta1)":                       "closes nothing",
	"theta1 % 2":                    "the operators are",
	"theta1 * * 2":                  "belongs here",
	"abs theta1":                    "needs parentheses",
	"value(3)":                      "terminal",
	"value(4)":                      "numbered 0 to 3",
	"value()":                       "needs a state",
	"value('0)":                     "never closed",
	"var(theta1^2)":                 "linear",
	"2*var(theta1)":                 "whole test",
	"var(theta1) + 1":               "whole test",
	"skew(sqerr)":                   "linear",
	"1 + law(theta1)":               "whole test",
	"var(theta1) > 1":               "whole test",
	"0 < theta1 < 1":                "one comparison",
	"(theta1 > 0)*2":                "one comparison",
	"law(theta1 > 0)":               "one comparison",
	"theta1 >= 0":                   "write > or <",
	"1 > 0":                         "does not depend on θ",
	"w1":                            "td has no second weights",
	"1/theta1":                      "cannot divide",
	"theta1/(1-1)":                  "division by zero",
	"theta1^0.5":                    "sqrt",
	"theta1^-1":                     "from 0 to 16",
	"2^theta1":                      "cannot depend",
	"0^-1":                          "power of zero",
	"sqerr^9":                       "degree reaches 18",
	"sqerr^8*theta1":                "degree reaches 17",
	"1e999":                         "too large",
	"1e300*(1e300*sqerr)":           "too large",
	"sqrt(-1)":                      "negative",
	strings.Repeat("(", 40):         "nested more than 32",
	strings.Repeat("-", 40) + "1":   "nested more than 32",
	strings.Repeat("1+", 1e6) + "1": "the limit is 10000",
}

func TestRefusals(t *testing.T) {
	s := walk(t, 1)
	for text, want := range refusals {
		if _, err := New(text, s); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.30q: got %v, want %q", text, err, want)
		}
	}
}

func FuzzNew(f *testing.F) {
	s := walk(f, 1, "a", "b c", "(d)", "end")
	for _, c := range examples(s) {
		f.Add(c.text)
	}
	for text := range refusals {
		f.Add(text[:min(len(text), 100)])
	}
	f.Add(`var(value("b c") - value((d)))`)
	f.Fuzz(func(t *testing.T, text string) {
		test, err := New(text, s)
		if err != nil {
			return
		}
		if !numeric.Finite(test.Offset) || test.Degree > maxDegree {
			t.Errorf("offset %g, degree %d", test.Offset, test.Degree)
		}
		if at := test.Value([]float64{0, 0}); at != 0 && test.Polynomial {
			t.Errorf("the change at θ* is %g", at)
		}
		if g := test.Gradient([]float64{0.5, -2}); !numeric.Finite(g[0]) || !numeric.Finite(g[1]) {
			t.Errorf("gradient %v", g)
		}
		for _, term := range test.Terms() {
			if len(term.Factors) < 1 || len(term.Factors) > test.Degree {
				t.Errorf("degree %d has the term %v", test.Degree, term)
			}
		}
	})
}
