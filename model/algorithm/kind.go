package algorithm

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tdsde/tdsde/model"
)

// A Kind is a learning rule as an experiment file names it.
type Kind struct {
	Name string
	// DisplayName is for summaries and figures. A λ in it is replaced by its value.
	DisplayName string
	Parameters  []Parameter
	// New returns the rule with a value for each of Parameters.
	New func(Values) Rule
	// SolvesTDEquation reports whether the fixed point is that of TD with the same λ. If it is nil, that is not known.
	SolvesTDEquation func(Values) bool
}

// A Parameter is a number of a learning rule.
type Parameter struct {
	Name                 string
	Default, Least, Most float64
}

// Values holds parameters by name.
type Values map[string]float64

// A Rule is an algorithm that can say what it is.
type Rule interface {
	model.Algorithm
	// Settings returns the name of its Kind, and its parameters.
	Settings() (kind string, values Values)
}

// largestRatio bounds the ratio of two rates within one rule.
const largestRatio = 1e12

// The parameters that several rules have.
var (
	// Lambda is the decay λ of the trace.
	Lambda = Parameter{Name: "lambda", Default: 0, Least: 0, Most: 1}
	// Eta is η, the stepsize of the second weights w over that of θ.
	Eta = Parameter{Name: "eta", Default: 1, Least: 1 / largestRatio, Most: largestRatio}
)

func always(Values) bool { return true }

var kinds []Kind

// Register adds a kind. It is for the init function of the rule's file.
func Register(k Kind) {
	if _, taken := Find(k.Name); taken {
		panic("algorithm: the name " + k.Name + " is taken")
	}
	kinds = append(kinds, k)
}

// Kinds lists the rules by name.
func Kinds() []Kind {
	return slices.SortedFunc(slices.Values(kinds), func(a, b Kind) int { return cmp.Compare(a.Name, b.Name) })
}

// Find returns the kind of a name.
func Find(name string) (Kind, bool) {
	i := slices.IndexFunc(kinds, func(k Kind) bool { return k.Name == name })
	if i < 0 {
		return Kind{}, false
	}
	return kinds[i], true
}

// Defaults returns the value that each parameter has unless it is set.
func (k Kind) Defaults() Values {
	values := Values{}
	for _, p := range k.Parameters {
		values[p.Name] = p.Default
	}
	return values
}

// Display writes "TD(0)", "ETD(0.8)" or "GTD2", with the given text for λ.
// A name without a λ gains one unless that text is "0".
func (k Kind) Display(lambda string) string {
	if lambda != "0" && !strings.Contains(k.DisplayName, "λ") {
		return k.DisplayName + "(" + lambda + ")"
	}
	return strings.Replace(k.DisplayName, "λ", lambda, 1)
}

// DisplayName names an algorithm in a message.
func DisplayName(a model.Algorithm) string {
	rule, isRule := a.(Rule)
	if !isRule {
		return "the algorithm " + a.String()
	}
	name, values := rule.Settings()
	kind, _ := Find(name)
	return kind.Display(fmt.Sprintf("%.6g", values[Lambda.Name]))
}

// Name writes a rule with the parameters that differ from their defaults, as in tdc(eta=2).
func Name(rule Rule) string {
	name, values := rule.Settings()
	kind, _ := Find(name)
	var given []string
	for _, p := range kind.Parameters {
		if values[p.Name] != p.Default {
			given = append(given, fmt.Sprintf("%s=%g", p.Name, values[p.Name]))
		}
	}
	if given == nil {
		return name
	}
	return name + "(" + strings.Join(given, ",") + ")"
}
