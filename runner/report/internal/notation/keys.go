package notation

import (
	"regexp"
	"slices"
	"strings"

	"github.com/tdsde/tdsde/model/algorithm"
)

// key is what a paper calls a key of the experiment. Either part may be empty.
type key struct{ words, symbol string }

var keys = map[string]key{
	"problem.discount":         {"discount", "γ"},
	"problem.states":           {"number of states", "n"},
	"problem.dimension":        {"number of features", "d"},
	"problem.flip":             {"flip probability", ""},
	"problem.right":            {"chance of a step to the right", ""},
	"problem.reward_noise.std": {"reward noise", "σ"},
	"problem.seed":             {"problem seed", ""},
	"algorithm.kind":           {"algorithm", ""},
	"algorithm.lambda":         {"trace decay", "λ"},
	"algorithm.eta":            {"stepsize ratio", "η"},
	"algorithm.beta":           {"regularisation", "β"},
	"sampling.stay":            {"chance of staying", ""},
	"schedule.power":           {"schedule's power", "p"},
	"schedule.steps":           {"schedule's scale", "k₀"},
	"schedule.time":            {"schedule's scale", "t₀"},
	"average_from":             {"share of steps before the average", ""},
	"horizon":                  {"horizon", "T"},
	"radius":                   {"radius", "R"},
	"initial":                  {"initial weights", "θ₀"},
	"stepsizes":                {"stepsize", "α"},
}

func lookUp(dotted string) key {
	if k, ok := keys[dotted]; ok {
		return k
	}
	return key{words: strings.NewReplacer(".", " ", "_", " ").Replace(strings.TrimPrefix(dotted, "problem."))}
}

// Key names a dotted key on an axis: problem.discount as "discount γ".
func Key(dotted string) string {
	k := lookUp(dotted)
	return strings.TrimSpace(k.words + " " + k.symbol)
}

// Setting names a number under a key in a legend: "γ = 0.9".
func Setting(dotted, number string) string {
	k := lookUp(dotted)
	if k.symbol == "" {
		k.symbol = k.words
	}
	return k.symbol + " = " + strings.Replace(Text(number), "-", "−", 1)
}

var (
	acronyms = regexp.MustCompile(`^rbf(\(|$)`)
	spelled  = strings.NewReplacer("=", " = ", ", ", ", ", ",", ", ", "fourier", "Fourier")
	fileName = regexp.MustCompile(`^[^,]*\.[A-Za-z]\w*$`)
	greek    = regexp.MustCompile(`\b(lambda|beta|eta)=`)
)

// NamesItself reports whether a key's values, as Value writes them, need no key beside them.
func NamesItself(dotted string) bool {
	return slices.Contains([]string{"algorithm", "algorithm.kind", "sampling", "iterate"}, dotted)
}

// ownWords are for the values that would be unclear, or be taken for a model's name.
var ownWords = map[[2]string]string{
	{"sampling", "iid"}: "independent samples", {"sampling", "markov"}: "Markov samples",
	{"iterate", "last"}: "last iterate", {"iterate", "extrapolated"}: "extrapolated average",
}

// Value writes a key's value that is no number: tdc(eta=10) as "TDC(η = 10)". A file keeps its name.
func Value(dotted, text string) string {
	if words := ownWords[[2]string{dotted, text}]; words != "" {
		return words
	}
	if fileName.MatchString(text) || strings.Contains(text, ".") && !strings.Contains(text, "=") {
		return text
	}
	name, _, _ := strings.Cut(text, "(")
	if kind, isAlgorithm := algorithm.Find(name); isAlgorithm {
		text = strings.Replace(kind.DisplayName, "(λ)", "", 1) + text[len(name):]
	}
	text = greek.ReplaceAllStringFunc(text, func(start string) string {
		return keys["algorithm."+strings.TrimSuffix(start, "=")].symbol + "="
	})
	return spelled.Replace(acronyms.ReplaceAllStringFunc(text, strings.ToUpper))
}
