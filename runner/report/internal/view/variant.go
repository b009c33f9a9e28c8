// Package view looks at the tables of a run by variant and by sweep. It answers the questions that the text and the
// figures share, so that they agree: which stepsize is best, which one is shown, and which errors compare.
// It decides no verdict, but takes them from package verdict.
//
// Begin with [Variant], which is one experiment, and then [Sweep]. Two kinds of run recur throughout. One with a
// horizon fits orders. One of fixed length, in steps or episodes, ranks its stepsizes instead (ranking.go).
package view

import (
	"cmp"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/tdsde/tdsde/runner/internal/lists"
	"github.com/tdsde/tdsde/runner/internal/verdict"
	"github.com/tdsde/tdsde/runner/report/internal/words"
	"github.com/tdsde/tdsde/runner/tables"
)

// A Variant is the rows of one experiment. Its row of the table problems is embedded.
type Variant struct {
	tables.Set
	tables.Problem
	Alphas []float64 // ascending
	Tests  []string  // those of the paper's order first
	Ranks  Ranking   // those of its setting, which pool its seeds; nil if its group has none
	// Findings holds the verdicts on each model that has any, in the order of Tests.
	Findings map[string][]verdict.Finding

	// last holds each moment at its last recorded step, and distances each law's distance from TD's.
	last        map[curveKey]*tables.Moment
	distances   map[curveKey]*tables.Gap
	initialRows []tables.Moment // of the recursion at step 0, at its smallest stepsize
}

// A curveKey names the rows that differ only in their step.
type curveKey struct {
	alpha         float64
	process, test string
}

// Split returns the variants, in the order of their swept values.
func Split(set *tables.Set) []*Variant {
	rows := byVariant(set)
	variants := lists.Map(set.Problems, func(p tables.Problem) *Variant { return newVariant(p, *rows[p.Variant]) })
	keys := set.SweptKeys()
	slices.SortFunc(variants, func(a, b *Variant) int {
		for _, key := range keys {
			if order := CompareSwept(a.Swept[key], b.Swept[key]); order != 0 {
				return order
			}
		}
		return cmp.Compare(a.Name(), b.Name())
	})
	return variants
}

// byVariant divides every table but the ranking by its first column, which names the variant.
// It does not copy the rows of a variant that lie together.
func byVariant(set *tables.Set) map[string]*tables.Set {
	sets := map[string]*tables.Set{}
	for field, table := range reflect.ValueOf(set).Elem().Fields() {
		if table.Kind() != reflect.Slice || field.Name == "Ranking" {
			continue
		}
		nameAt := func(row int) string { return table.Index(row).Field(0).String() }
		for start, end := 0, 0; start < table.Len(); start = end {
			name := nameAt(start)
			for end < table.Len() && nameAt(end) == name {
				end++
			}
			if sets[name] == nil {
				sets[name] = new(tables.Set)
			}
			own := reflect.ValueOf(sets[name]).Elem().FieldByIndex(field.Index)
			rows := table.Slice3(start, end, end)
			if own.Len() > 0 {
				rows = reflect.AppendSlice(own, rows)
			}
			own.Set(rows)
		}
	}
	return sets
}

func newVariant(problem tables.Problem, rows tables.Set) *Variant {
	v := &Variant{Set: rows, Problem: problem}
	// A row that does not say is about the paper's recursion.
	v.Algorithm = cmp.Or(v.Algorithm, "td")
	v.Iterate = cmp.Or(v.Iterate, "last")
	all := v.Moments
	v.dropRowsBeforeAverage()
	v.indexLastRows()
	v.listStepsizesAndTests()
	v.initialRows = lists.Filter(all, v.isInitial)
	v.listFindings()
	return v
}

func (v *Variant) isInitial(m tables.Moment) bool {
	return m.Step == 0 && m.Process == TD && m.Alpha == cmp.Or(v.Alphas...)
}

func (v *Variant) indexLastRows() {
	v.last = map[curveKey]*tables.Moment{}
	for i := range v.Moments {
		r := &v.Moments[i]
		curve := curveKey{r.Alpha, r.Process, r.Test}
		if last := v.last[curve]; last == nil || last.Step < r.Step {
			v.last[curve] = r
		}
	}
	v.distances = map[curveKey]*tables.Gap{}
	for i := range v.Gaps {
		r := &v.Gaps[i]
		if !IsLaw(r.Test) {
			continue
		}
		curve := curveKey{r.Alpha, r.Model, r.Test}
		if last := v.distances[curve]; last == nil || last.Step < r.Step {
			v.distances[curve] = r
		}
	}
}

// listStepsizesAndTests looks in several tables, since a law has no moments, and with TD alone no gaps either.
func (v *Variant) listStepsizesAndTests() {
	curves := slices.AppendSeq(slices.Collect(maps.Keys(v.last)), maps.Keys(v.distances))
	for _, r := range v.laws() {
		curves = append(curves, curveKey{r.Alpha, r.Process, r.Test})
	}
	v.Alphas = lists.Ascending(lists.Map(curves, func(c curveKey) float64 { return c.alpha }))
	tests := lists.Map(curves, func(c curveKey) string { return c.test })
	for _, r := range v.Rates {
		tests = append(tests, r.Test)
	}
	orders := []float64{0, verdict.PaperOrder, verdict.VarianceOrder, verdict.LawOrder}
	v.Tests = lists.SortedBy(lists.Ascending(tests), func(test string) int {
		return slices.Index(orders, v.Expected(test))
	})
}

// laws returns one row of each law, which names its stepsize, its process, its test and its number of paths.
func (v *Variant) laws() []tables.Distribution {
	var previous curveKey
	return lists.Filter(v.Distributions, func(r tables.Distribution) bool {
		curve := curveKey{r.Alpha, r.Process, r.Test}
		isFirst := curve != previous
		previous = curve
		return isFirst
	})
}

// IsLaw reports whether a test is of a whole law, as law(theta1) is.
func IsLaw(test string) bool { return strings.HasPrefix(strings.TrimSpace(test), "law") }

// Name is empty unless the run is a sweep.
func (v *Variant) Name() string { return v.Variant }

// FixedLength reports whether every stepsize ran for one number of steps or episodes, so that no order was fitted.
func (v *Variant) FixedLength() bool { return v.Steps != nil || v.ByEpisode() }

// ByEpisode reports whether the run's length is a number of episodes.
func (v *Variant) ByEpisode() bool { return v.Episodes != nil }

// Length writes "1,000 steps" or "100 episodes", for a fixed length.
func (v *Variant) Length() string {
	if v.ByEpisode() {
		return words.Count(*v.Episodes, "episode")
	}
	return words.Count(lists.ValueOr(v.Steps, 0), "step")
}

// ErrorAtFixedPoint is the squared error of the values at θ*. For exact features it is 0, not its rounding error.
func (v *Variant) ErrorAtFixedPoint() *float64 {
	if v.ExactFeatures && v.ApproximationError != nil {
		return new(0.0)
	}
	return v.ApproximationError
}
