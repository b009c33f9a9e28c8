package view

import (
	"slices"
	"strings"

	"github.com/tdsde/tdsde/model/algorithm"
	"github.com/tdsde/tdsde/runner/report/internal/lists"
	"github.com/tdsde/tdsde/runner/report/internal/words"
)

// A reference is what an error is measured from. Errors compare only between variants that share it.
// Each one depends on all those before it.
type reference int

const (
	trueValues   reference = iota // V and the states' weights, which the problem fixes
	featureSpace                  // and the features, on which the Bellman error is projected
	fixedPoint                    // and θ*, which the algorithm can move
)

// referenceNames says what a variant has of its own when a reference changes.
var referenceNames = [...]string{trueValues: "problem", featureSpace: "features", fixedPoint: "θ*"}

// An errorKind is a test by which a stepsize can be best.
type errorKind struct {
	name string
	from reference
}

var errorKinds = []errorKind{{"sqerr", fixedPoint}, {"msve", trueValues}, {"mspbe", featureSpace}, {"rms", trueValues}}

var withoutRoot = strings.NewReplacer("sqrt", "", "(", "", ")", "", " ", "")

// errorRank returns the place in errorKinds of an error or of its root, and -1 for any other test.
func errorRank(test string) int {
	name := withoutRoot.Replace(test)
	return slices.IndexFunc(errorKinds, func(kind errorKind) bool { return kind.name == name })
}

// ErrorsAmong returns the tests that are errors: sqerr, msve, mspbe, rms and their roots, in that order.
func ErrorsAmong(tests []string) []string {
	return lists.SortedBy(lists.Filter(tests, func(test string) bool { return errorRank(test) >= 0 }), errorRank)
}

// A change is a swept key that gives the variants different references.
type change struct {
	key string
	of  reference
}

// findChanges goes by the swept keys, since the tables do not hold θ*. The first changes the most.
func (s Sweep) findChanges() []change {
	var all []change
	for _, key := range s.Keys {
		under := func(parent string) bool { return key == parent || strings.HasPrefix(key, parent+".") }
		switch {
		case len(s.Values(key)) == 1:
		case under("problem.reward_noise"), under("algorithm.eta"), under("algorithm.beta"):
		case under("problem.features"):
			all = append(all, change{key, featureSpace})
		case under("problem"):
			all = append(all, change{key, trueValues})
		case under("algorithm") && !s.algorithmsShareFixedPoint():
			all = append(all, change{key, fixedPoint})
		}
	}
	return lists.SortedBy(all, func(c change) reference { return c.of })
}

// algorithmsShareFixedPoint holds with exact features, where Φθ* = V, or if the algorithms solve one equation.
func (s Sweep) algorithmsShareFixedPoint() bool {
	inexact := s.Those(func(v *Variant) bool { return !v.ExactFeatures })
	return len(lists.GroupBy(inexact, (*Variant).equation)) <= 1
}

// An equation is what θ* solves: that of TD(λ), or one of the algorithm's own, which any of its parameters may enter.
type equation struct {
	lambda                float64
	algorithm, parameters string // empty for TD's
}

func (v *Variant) equation() equation {
	lambda := lists.ValueOr(v.Lambda, 0)
	kind, _ := algorithm.Find(v.Algorithm)
	if kind.SolvesTDEquation != nil && kind.SolvesTDEquation(v.AlgorithmParameters()) {
		return equation{lambda: lambda}
	}
	return equation{lambda, v.Algorithm, v.OtherParameters}
}

// obstacles returns the changes across which a test does not compare. Only an error has any.
func (s Sweep) obstacles(test string) []change {
	rank := errorRank(test)
	return lists.Filter(s.changes, func(c change) bool { return rank >= 0 && c.of <= errorKinds[rank].from })
}

// Compares reports whether a test's values can be compared across all the variants.
func (s Sweep) Compares(test string) bool { return len(s.obstacles(test)) == 0 }

// InvitesFalseRanking reports whether a key's values are ways to solve one problem, across which a test does not
// compare. A plot of that test against the key would be read as a ranking of them.
func (s Sweep) InvitesFalseRanking(test, key string) bool {
	return slices.ContainsFunc(s.obstacles(test), func(c change) bool { return c.key == key && c.of != trueValues })
}

// WithoutUnlikeErrors keeps, of the errors among the tests, those that compare most widely.
func (s Sweep) WithoutUnlikeErrors(tests []string) []string {
	fewest := len(s.changes)
	for _, test := range ErrorsAmong(tests) {
		fewest = min(fewest, len(s.obstacles(test)))
	}
	return lists.Filter(tests, func(test string) bool { return len(s.obstacles(test)) <= fewest })
}

// Qualified adds "each for its own θ*", or the like, to a label for the values of a test that does not compare.
func (s Sweep) Qualified(label, test string) string {
	if s.Compares(test) {
		return label
	}
	return words.Join(", ", label, "each for its own "+s.obstacles(test)[0].referenceName())
}

func (c change) referenceName() string { return referenceNames[c.of] }

// WhyUnlike says why the values of a test do not compare, and what would.
func (s Sweep) WhyUnlike(test string) string {
	obstacles := s.obstacles(test)
	keys := func(changes []change) string { return words.ListOf(changes, func(c change) string { return c.key }) }
	own := words.List(lists.Distinct(lists.Map(obstacles, change.referenceName)))
	text := "Values of " + test + " do not compare across " + keys(obstacles)
	text += ", since each variant has its own " + own
	// No error compares more widely than msve, whose obstacles are the first of any other's.
	unavoidable := len(s.obstacles("msve"))
	switch across := keys(obstacles[unavoidable:]); {
	case across == "":
		return text + ". Compare the variants of one problem."
	case len(s.obstacles(s.Errors[0])) == unavoidable:
		return text + ". Those of " + s.Errors[0] + " compare across " + across + "."
	default:
		return text + ". To compare across " + across + ", add msve to the tests."
	}
}
