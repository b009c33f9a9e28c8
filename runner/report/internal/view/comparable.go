package view

import (
	"slices"

	"github.com/tdsde/tdsde/runner/internal/lists"
	"github.com/tdsde/tdsde/runner/internal/ranking"
	"github.com/tdsde/tdsde/runner/report/internal/words"
)

// Compares reports whether a test's values can be compared across all the variants.
func (s Sweep) Compares(test string) bool { return len(s.changes.Obstacles(test)) == 0 }

// InvitesFalseRanking reports whether a key's values are ways to solve one problem, across which a test does not
// compare. A plot of that test against the key would be read as a ranking of them.
func (s Sweep) InvitesFalseRanking(test, key string) bool {
	isOfKey := func(c ranking.Change) bool { return c.Key == key }
	return ranking.IsSettingKey(key) && slices.ContainsFunc(s.changes.Obstacles(test), isOfKey)
}

// WithoutUnlikeErrors keeps, of the errors among the tests, those that compare most widely.
func (s Sweep) WithoutUnlikeErrors(tests []string) []string { return s.changes.MostComparable(tests) }

// Qualified adds "each for its own θ*", or the like, to a label for the values of a test that does not compare.
func (s Sweep) Qualified(label, test string) string {
	if s.Compares(test) {
		return label
	}
	return words.Join(", ", label, "each for its own "+s.changes.Obstacles(test)[0].Own())
}

// WhyUnlike says why the values of a test do not compare, and what would.
func (s Sweep) WhyUnlike(test string) string {
	obstacles := s.changes.Obstacles(test)
	keys := func(changes ranking.Changes) string {
		return words.ListOf(changes, func(c ranking.Change) string { return c.Key })
	}
	own := words.List(lists.Distinct(lists.Map(obstacles, ranking.Change.Own)))
	text := "Values of " + test + " do not compare across " + keys(obstacles)
	text += ", since each variant has its own " + own
	// No error compares more widely than msve, whose obstacles are the first of any other's.
	unavoidable := len(s.changes.Obstacles("msve"))
	switch across := keys(obstacles[unavoidable:]); {
	case across == "":
		return text + ". Compare the variants of one problem."
	case len(s.changes.Obstacles(s.Errors[0])) == unavoidable:
		return text + ". Those of " + s.Errors[0] + " compare across " + across + "."
	default:
		return text + ". To compare across " + across + ", add msve to the tests."
	}
}
