package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tdsde/tdsde/runner/tables"
)

// variant is the rows of one experiment.
type variant struct {
	tables.Set
	problem tables.Problem
	alphas  []float64 // ascending
	tests   []string  // those of the paper's order first
	// last holds each moment at its last recorded step, and distances each law's distance from TD's.
	last      map[curveKey]*tables.Moment
	distances map[curveKey]*tables.Gap
	// judgements holds the verdicts on each model that has rates.
	judgements map[string][]judgement
}

// curveKey names the rows that differ only in their step.
type curveKey struct {
	alpha         float64
	process, test string
}

// split returns the variants, in the order of their swept values.
func split(set *tables.Set) []*variant {
	moments := byVariant(set.Moments, func(r *tables.Moment) string { return r.Variant })
	gaps := byVariant(set.Gaps, func(r *tables.Gap) string { return r.Variant })
	weakErrors := byVariant(set.WeakErrors, func(r *tables.WeakError) string { return r.Variant })
	rates := byVariant(set.Rates, func(r *tables.Rate) string { return r.Variant })
	floors := byVariant(set.Floors, func(r *tables.Floor) string { return r.Variant })
	stationary := byVariant(set.Stationary, func(r *tables.Stationary) string { return r.Variant })
	covariances := byVariant(set.Covariances, func(r *tables.Covariance) string { return r.Variant })
	trajectories := byVariant(set.Trajectories, func(r *tables.Trajectory) string { return r.Variant })
	distributions := byVariant(set.Distributions, func(r *tables.Distribution) string { return r.Variant })
	variants := collect(set.Problems, func(p tables.Problem) *variant {
		name := p.Variant
		return newVariant(p, tables.Set{
			Moments: moments[name], Gaps: gaps[name], WeakErrors: weakErrors[name], Rates: rates[name], Floors: floors[name],
			Stationary: stationary[name], Covariances: covariances[name], Trajectories: trajectories[name],
			Distributions: distributions[name],
		})
	})
	keys := set.SweptKeys()
	slices.SortFunc(variants, func(a, b *variant) int {
		for _, key := range keys {
			if c := compareSwept(a.problem.Swept[key], b.problem.Swept[key]); c != 0 {
				return c
			}
		}
		return cmp.Compare(a.name(), b.name())
	})
	return variants
}

// byVariant groups rows, without copying those of a variant that lie together.
func byVariant[T any](rows []T, name func(*T) string) map[string][]T {
	out := map[string][]T{}
	for start, end := 0, 0; start < len(rows); start = end {
		key := name(&rows[start])
		for end < len(rows) && name(&rows[end]) == key {
			end++
		}
		if out[key] == nil {
			out[key] = rows[start:end:end]
		} else {
			out[key] = append(out[key], rows[start:end]...)
		}
	}
	return out
}

func newVariant(problem tables.Problem, rows tables.Set) *variant {
	// A row that does not say is about the paper's recursion.
	problem.Algorithm, problem.Iterate = cmp.Or(problem.Algorithm, "td"), cmp.Or(problem.Iterate, "last")
	v := &variant{Set: rows, problem: problem, judgements: map[string][]judgement{}}
	v.dropRowsBeforeAverage()
	v.indexLastRows()
	v.listTests()
	for _, name := range processes {
		if all := v.judge(name); len(all) > 0 {
			v.judgements[name] = all
		}
	}
	return v
}

func (v *variant) indexLastRows() {
	v.last, v.distances = map[curveKey]*tables.Moment{}, map[curveKey]*tables.Gap{}
	for i := range v.Moments {
		r := &v.Moments[i]
		key := curveKey{r.Alpha, r.Process, r.Test}
		if v.last[key] == nil || v.last[key].Step < r.Step {
			v.last[key] = r
		}
	}
	for i := range v.Gaps {
		r := &v.Gaps[i]
		key := curveKey{r.Alpha, r.Model, r.Test}
		if isLaw(r.Test) && (v.distances[key] == nil || v.distances[key].Step < r.Step) {
			v.distances[key] = r
		}
	}
}

// listTests finds the stepsizes and the tests. A law has no moments, and with TD alone no gaps either.
func (v *variant) listTests() {
	alphas, tests := map[float64]bool{}, map[string]bool{}
	for key := range v.last {
		alphas[key.alpha], tests[key.test] = true, true
	}
	for key := range v.distances {
		alphas[key.alpha], tests[key.test] = true, true
	}
	for i := range v.Distributions {
		alphas[v.Distributions[i].Alpha], tests[v.Distributions[i].Test] = true, true
	}
	for _, r := range v.Rates {
		tests[r.Test] = true
	}
	place := func(test string) int {
		return slices.Index([]float64{0, paperOrder, varianceOrder, lawOrder}, v.expected(test))
	}
	v.alphas = slices.Sorted(maps.Keys(alphas))
	v.tests = slices.SortedFunc(maps.Keys(tests), func(a, b string) int { return cmp.Or(place(a)-place(b), cmp.Compare(a, b)) })
}

func isLaw(test string) bool { return strings.HasPrefix(strings.TrimSpace(test), "law") }

func (v *variant) name() string { return v.problem.Variant }

// fixedLength reports whether every stepsize ran for one number of steps or episodes, so that no order was fitted.
func (v *variant) fixedLength() bool { return v.problem.Steps != nil || v.byEpisode() }

// timeShrinks reports whether an order was fitted to runs whose time, the sum of their stepsizes, falls with α.
func (v *variant) timeShrinks() bool { return v.problem.ScheduleSteps != nil && !v.fixedLength() }

func (v *variant) byEpisode() bool { return v.problem.Episodes != nil }

// length writes "1,000 steps" or "100 episodes", for a fixed length.
func (v *variant) length() string {
	if v.byEpisode() {
		return count(*v.problem.Episodes, "episode")
	}
	return count(valueOr(v.problem.Steps, 0), "step")
}

// has reports whether the process was among those asked for.
func (v *variant) has(process string) bool {
	return v.judgements[process] != nil || len(v.lastMoments(process)) > 0 ||
		slices.ContainsFunc(v.Gaps, func(r tables.Gap) bool { return r.Model == process })
}

// models returns the models that have rates.
func (v *variant) models() []string {
	return where(processes, func(name *string) bool { return v.judgements[*name] != nil })
}

// rate returns a row of the rates table, or the zero Rate.
func (v *variant) rate(model, test, source string) tables.Rate {
	for i := range v.Rates {
		if r := &v.Rates[i]; r.Model == model && r.Test == test && r.Source == source {
			return *r
		}
	}
	return tables.Rate{}
}

// expected returns the least order that any model is held to on a test, or 0 if none is.
func (v *variant) expected(test string) float64 {
	least := 0.0
	for i := range v.Rates {
		if r := &v.Rates[i]; r.Test == test && (least == 0 || r.Expected < least) {
			least = r.Expected
		}
	}
	return least
}

// weakErrors returns the rows of a model and a test, by ascending stepsize.
func (v *variant) weakErrors(model, test string) []tables.WeakError {
	rows := where(v.WeakErrors, func(r *tables.WeakError) bool { return r.Model == model && r.Test == test })
	slices.SortFunc(rows, func(a, b tables.WeakError) int { return cmp.Compare(a.Alpha, b.Alpha) })
	return rows
}

// floors returns the rows of a process, by ascending stepsize.
func (v *variant) floors(process string) []tables.Floor {
	rows := where(v.Floors, func(r *tables.Floor) bool { return r.Process == process })
	slices.SortFunc(rows, func(a, b tables.Floor) int { return cmp.Compare(a.Alpha, b.Alpha) })
	return rows
}

// moments returns the rows of one curve, by ascending step.
func (v *variant) moments(key curveKey) []tables.Moment {
	rows := where(v.Moments, func(r *tables.Moment) bool {
		return r.Alpha == key.alpha && curveKey{r.Alpha, r.Process, r.Test} == key
	})
	slices.SortFunc(rows, func(a, b tables.Moment) int { return cmp.Compare(a.Step, b.Step) })
	return rows
}

// lastMoments returns the moments of a process at the last step, by stepsize and test.
func (v *variant) lastMoments(process string) []*tables.Moment {
	var rows []*tables.Moment
	for _, alpha := range v.alphas {
		for _, test := range v.tests {
			if m := v.last[curveKey{alpha, process, test}]; m != nil {
				rows = append(rows, m)
			}
		}
	}
	return rows
}

// diverged returns the stepsizes, ascending, at which a path of the process diverged.
func (v *variant) diverged(process string) []float64 {
	var alphas []float64
	for _, m := range v.lastMoments(process) {
		if hasDiverged(m) {
			alphas = append(alphas, m.Alpha)
		}
	}
	return slices.Compact(alphas)
}

func hasDiverged(m *tables.Moment) bool { return valueOr(m.Diverged, 0) > 0 }

// stepsize writes α as an experiment file would: as a power of two only in a grid of those.
func (v *variant) stepsize(alpha float64) string {
	if k, ok := binaryExponent(alpha); ok && allBinary(v.alphas) {
		return fmt.Sprintf("2^%d", k)
	}
	return short(alpha)
}

// stepsizeRange writes "8 stepsizes, 2^-3 to 2^-10".
func (v *variant) stepsizeRange() string {
	switch n := len(v.alphas); n {
	case 0:
		return "no stepsizes"
	case 1:
		return "α = " + v.stepsize(v.alphas[0])
	default:
		return fmt.Sprintf("%s, %s to %s", count(n, "stepsize"), v.stepsize(v.alphas[n-1]), v.stepsize(v.alphas[0]))
	}
}
