package sections

import (
	"regexp"
	"slices"
	"strings"

	"github.com/tdsde/tdsde/model/diffusion"
	"github.com/tdsde/tdsde/runner/internal/lists"
	"github.com/tdsde/tdsde/runner/report/internal/document"
	"github.com/tdsde/tdsde/runner/report/internal/view"
)

// testNames explains each word that a test may be written with.
var testNames = []struct{ word, name, meaning string }{
	{"theta", "theta1, …", "the coordinates of θ"},
	{"err", "err1, …", "the coordinates of θ − θ*"},
	{"w", "w1, …", "the second weights of a gradient method"},
	{"value", "value(s)", "the learned value of state s"},
	{"sqerr", "sqerr", "the squared error of the weights, ‖θ − θ*‖²"},
	{"msve", "msve", "the mean squared error of the learned values, against the true ones"},
	{"mspbe", "mspbe", "the mean squared projected Bellman error of one step, whatever the trace"},
	{"rms", "rms", "the root mean squared error of the learned values, with every state counted alike"},
	{"auc", "auc(X)", "the mean of X over the run so far, which rewards fast learning"},
	{"var", "var(X)", "the variance of X over the paths"},
	{"skew", "skew(X)", "the skewness of X over the paths"},
	{"law", "law(X)", "the whole distribution of X over the paths"},
}

var (
	letters    = regexp.MustCompile(`[a-z]+`)
	stateLabel = regexp.MustCompile(`value\s*\([^)]*\)`)
)

// nameSection explains the processes and the tests that the variants have, before the tables use their names.
func nameSection(variants ...*view.Variant) document.Section {
	algorithm := "whichever algorithm a variant runs"
	if names := lists.Distinct(lists.Map(variants, (*view.Variant).RecursionName)); len(names) == 1 {
		algorithm = names[0]
	}
	s := processNames(algorithm, func(model string) bool { return anyHas(variants, model) })
	tests := stateLabel.ReplaceAllString(strings.ToLower(strings.Join(view.TestsOf(variants), " ")), "value")
	used := letters.FindAllString(tests, -1)
	for _, test := range testNames {
		if slices.Contains(used, test.word) {
			s.Facts = append(s.Facts, [2]string{test.name, test.meaning})
		}
	}
	return s
}

// processNames explains the algorithm, and those of the models that are mentioned.
func processNames(algorithm string, mentioned func(model string) bool) document.Section {
	s := document.Section{Title: "Names", Facts: [][2]string{{view.TD, algorithm}}}
	for _, p := range diffusion.Models() {
		if mentioned(p.String()) {
			s.Facts = append(s.Facts, [2]string{p.String(), p.Model().Meaning})
		}
	}
	return s
}

func anyHas(variants []*view.Variant, process string) bool {
	return slices.ContainsFunc(variants, func(v *view.Variant) bool { return v.Has(process) })
}
