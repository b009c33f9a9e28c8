// Package figures says what each figure of the report shows. Package chart then draws it.
//
// All figures are made of the same parts: a datum is a quantity at one x, as simulated and as calculated (datum.go);
// a panel turns a list of them into lines and markers (panel.go); and style.go, axis.go and key.go choose the colours,
// the scales and the legend. Begin with panel.go, and then floor.go, which is the simplest figure.
//
// The files named sweep*.go compare the variants of a sweep. Every other figure is of one variant, or of one claim.
// A function returns a figure with no panels, or with blank ones, where the tables give it nothing to show.
package figures

import (
	"math"

	"github.com/tdsde/tdsde/runner/internal/lists"
	"github.com/tdsde/tdsde/runner/report/internal/view"
	"github.com/tdsde/tdsde/runner/report/internal/words"
)

// The most tests that a main figure draws, and the most that another does.
const (
	mainPanels  = 12
	otherPanels = 6
)

// some picks at most n of the items, and returns the note that says so if it leaves any out.
func some[T any](items []T, n int, noun string) (picked []T, remark []string) {
	if len(items) > n {
		remark = []string{"Only " + words.OutOf(n, len(items), noun) + " are drawn."}
	}
	return lists.Spread(items, n), remark
}

// someTests is some for the tests that are no laws.
func someTests(tests []string, n int) (picked, remark []string) {
	return some(lists.Filter(tests, func(test string) bool { return !view.IsLaw(test) }), n, "test")
}

// same reports whether two values differ by no more than their calculation might.
func same(a, b float64) bool { return math.Abs(a-b) <= 1e-9*math.Abs(a) }
