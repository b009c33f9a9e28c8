package report

import (
	"slices"
	"strings"

	"github.com/tdsde/tdsde/model/algorithm"
)

// A reference is what an error is measured from. Errors compare only between variants that share it.
// Each one depends on all those before it.
type reference int

const (
	trueValues   reference = iota // V and the states' weights, which the problem fixes
	featureSpace                  // and the features, on which the Bellman error is projected
	fixedPoint                    // and θ*, which the algorithm can move
)

// An errorKind is a test by which a stepsize can be best.
type errorKind struct {
	name string
	from reference
}

var errorKinds = []errorKind{{"sqerr", fixedPoint}, {"msve", trueValues}, {"mspbe", featureSpace}, {"rms", trueValues}}

// errorRank returns the place in errorKinds of an error or of its root, and -1 for any other test.
func errorRank(test string) int {
	bare := strings.NewReplacer("sqrt", "", "(", "", ")", "", " ", "").Replace(test)
	return slices.IndexFunc(errorKinds, func(kind errorKind) bool { return kind.name == bare })
}

// errorsAmong returns the tests that are errors, in the order of errorKinds.
func errorsAmong(tests []string) []string {
	errors := where(distinct(tests), func(test *string) bool { return errorRank(*test) >= 0 })
	slices.SortStableFunc(errors, func(a, b string) int { return errorRank(a) - errorRank(b) })
	return errors
}

// referenceNames says what a variant has of its own when a reference changes.
var referenceNames = [...]string{trueValues: "problem", featureSpace: "features", fixedPoint: "θ*"}

// A change is a swept key that gives the variants different references.
type change struct {
	key string
	of  reference
}

// findChanges goes by the swept keys, since the tables do not hold θ*. The first changes the most.
func (s sweep) findChanges() []change {
	var all []change
	for _, key := range where(s.keys, func(key *string) bool { return len(s.values(*key)) > 1 }) {
		under := func(parent string) bool { return key == parent || strings.HasPrefix(key, parent+".") }
		switch {
		case under("problem.reward_noise"), under("algorithm.eta"), under("algorithm.beta"):
		case under("problem.features"):
			all = append(all, change{key, featureSpace})
		case under("problem"):
			all = append(all, change{key, trueValues})
		case under("algorithm") && !s.algorithmsShareFixedPoint():
			all = append(all, change{key, fixedPoint})
		}
	}
	slices.SortStableFunc(all, func(a, b change) int { return int(a.of - b.of) })
	return all
}

// algorithmsShareFixedPoint holds with exact features, where Φθ* = V. Otherwise θ* depends on λ and on emphasis:
// the gradient methods solve TD's own equation.
func (s sweep) algorithmsShareFixedPoint() bool {
	type equation struct {
		lambda float64
		ownOf  string // the algorithm whose own equation it is, or "" for TD's
	}
	inexact := s.those(func(v *variant) bool { return !v.problem.ExactFeatures })
	return len(distinct(collect(inexact, func(v *variant) equation {
		solved := equation{lambda: valueOr(v.problem.Lambda, 0)}
		kind, _ := algorithm.Find(v.problem.Algorithm)
		if kind.SolvesTDEquation == nil || !kind.SolvesTDEquation(v.problem.AlgorithmParameters()) {
			solved.ownOf = v.problem.Algorithm
		}
		return solved
	}))) <= 1
}

// obstacles returns the changes across which a test does not compare. Only an error has any.
func (s sweep) obstacles(test string) []change {
	rank := errorRank(test)
	return where(s.changes, func(c *change) bool { return rank >= 0 && c.of <= errorKinds[rank].from })
}

func (s sweep) compares(test string) bool { return len(s.obstacles(test)) == 0 }

// withoutUnlikeErrors keeps, of the errors among the tests, those that compare most widely.
func (s sweep) withoutUnlikeErrors(tests []string) []string {
	fewest := len(s.changes)
	for _, test := range errorsAmong(tests) {
		fewest = min(fewest, len(s.obstacles(test)))
	}
	return where(tests, func(test *string) bool { return len(s.obstacles(*test)) <= fewest })
}

// ownership labels the values of a test that does not compare, and is empty for one that does.
func (s sweep) ownership(test string) string {
	if s.compares(test) {
		return ""
	}
	return "each for its own " + referenceNames[s.obstacles(test)[0].of]
}

// whyUnlike says why the values of a test do not compare, and what would.
func (s sweep) whyUnlike(test string) string {
	obstacles := s.obstacles(test)
	keys := func(changes []change) string { return list(collect(changes, func(c change) string { return c.key })) }
	text := "Values of " + test + " do not compare across " + keys(obstacles) + ", since each variant has its own " +
		list(distinct(collect(obstacles, func(c change) string { return referenceNames[c.of] })))
	remaining := len(s.obstacles("msve"))
	switch across := keys(obstacles[remaining:]); {
	case across == "":
		return text + ". Compare the variants of one problem."
	case len(s.obstacles(s.errors[0])) == remaining:
		return text + ". Those of " + s.errors[0] + " compare across " + across + "."
	default:
		return text + ". To compare across " + across + ", add msve to the tests."
	}
}
