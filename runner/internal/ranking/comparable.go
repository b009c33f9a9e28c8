package ranking

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tdsde/tdsde/model/algorithm"
	"github.com/tdsde/tdsde/runner/internal/lists"
	"github.com/tdsde/tdsde/runner/tables"
)

// A reference is what an error is measured from. Errors compare only between variants that share it.
// Each one depends on all those before it.
type reference int

const (
	trueValues   reference = iota // V and the states' weights, which the problem fixes
	featureSpace                  // and the features, on which the Bellman error is projected
	fixedPoint                    // and θ*, which the algorithm can move
)

// An errorKind is a test that is never negative, and the less the better.
type errorKind struct {
	name string
	from reference
}

var errorKinds = []errorKind{{"sqerr", fixedPoint}, {"msve", trueValues}, {"mspbe", featureSpace}, {"rms", trueValues}}

var withoutWrappers = strings.NewReplacer("sqrt", "", "auc", "", "(", "", ")", "", " ", "")

// errorPlace returns a test's place in errorKinds, or -1.
func errorPlace(test string) int {
	name := withoutWrappers.Replace(test)
	return slices.IndexFunc(errorKinds, func(kind errorKind) bool { return kind.name == name })
}

// IsError reports whether a test is sqerr, msve, mspbe or rms, perhaps inside sqrt and auc.
func IsError(test string) bool { return errorPlace(test) >= 0 }

// ErrorsAmong returns the tests that are errors, in the order sqerr, msve, mspbe, rms.
func ErrorsAmong(tests []string) []string {
	return lists.SortedBy(lists.Filter(tests, IsError), errorPlace)
}

// A Change is a swept key that gives the variants different references.
type Change struct {
	Key string
	of  reference
}

// Own says what each variant then has of its own: "problem", "features" or "θ*".
func (c Change) Own() string {
	return [...]string{trueValues: "problem", featureSpace: "features", fixedPoint: "θ*"}[c.of]
}

// Changes are those among some variants. The first changes the most.
type Changes []Change

// FindChanges looks at the swept keys that count, since the tables do not hold θ*.
func FindChanges(problems []tables.Problem, counts func(key string) bool) (all Changes) {
	for _, key := range lists.Filter((&tables.Set{Problems: problems}).SweptKeys(), counts) {
		under := func(parent string) bool { return isUnder(key, parent) }
		switch {
		case len(lists.GroupBy(problems, func(p tables.Problem) any { return p.Swept[key] })) == 1:
		case under("problem.reward_noise"), under("algorithm.eta"), under("algorithm.beta"):
		case under("problem.features"):
			all = append(all, Change{key, featureSpace})
		case under("problem"):
			all = append(all, Change{key, trueValues})
		case under("algorithm") && !shareFixedPoint(problems):
			all = append(all, Change{key, fixedPoint})
		}
	}
	return lists.SortedBy(all, func(c Change) reference { return c.of })
}

// shareFixedPoint holds with exact features, where Φθ* = V, or if the algorithms solve one equation.
func shareFixedPoint(problems []tables.Problem) bool {
	inexact := lists.Filter(problems, func(p tables.Problem) bool { return !p.ExactFeatures })
	return len(lists.GroupBy(inexact, equationOf)) <= 1
}

// An equation is what θ* solves: that of TD(λ), or one of the algorithm's own, which any of its parameters may enter.
type equation struct {
	lambda                float64
	algorithm, parameters string // empty for TD's
}

func equationOf(p tables.Problem) equation {
	lambda := lists.ValueOr(p.Lambda, 0)
	kind, _ := algorithm.Find(cmp.Or(p.Algorithm, "td"))
	if kind.SolvesTDEquation != nil && kind.SolvesTDEquation(p.AlgorithmParameters()) {
		return equation{lambda: lambda}
	}
	return equation{lambda, p.Algorithm, p.OtherParameters}
}

// Obstacles returns the changes across which a test does not compare. Only an error has any.
func (all Changes) Obstacles(test string) Changes {
	place := errorPlace(test)
	return lists.Filter(all, func(c Change) bool { return place >= 0 && c.of <= errorKinds[place].from })
}

// MostComparable keeps, of the errors among the tests, those that compare most widely.
func (all Changes) MostComparable(tests []string) []string {
	fewest := len(all)
	for _, test := range lists.Filter(tests, IsError) {
		fewest = min(fewest, len(all.Obstacles(test)))
	}
	return lists.Filter(tests, func(test string) bool { return len(all.Obstacles(test)) <= fewest })
}

// Caveat says why a ranking of the settings by a test misleads, and is empty if it does not.
func (all Changes) Caveat(test string) string {
	obstacles := all.Obstacles(test)
	if len(obstacles) == 0 {
		return ""
	}
	return "each setting has its own " + obstacles[0].Own() + ", so " + test +
		" does not say which learns the values best; set rank_by: msve"
}
