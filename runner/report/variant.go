package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/tdsde/tdsde/runner/tables"
)

// The processes, as the tables name them.
const (
	td        = "td"
	sde       = "sde"
	ode       = "ode"
	iid       = "iid"
	ou        = "ou"
	corrected = "corrected"
)

var (
	processes = []string{td, sde, ode, iid, ou, corrected}
	rivals    = []string{ode, iid, ou}
)

// variant is the rows of one experiment.
type variant struct {
	tables.Set
	problem tables.Problem
	alphas  []float64 // ascending
	tests   []string  // those of the first order first
	// last holds each moment at its last recorded step.
	last map[momentKey]*tables.Moment
}

type momentKey struct {
	alpha         float64
	process, test string
}

// split returns the variants that have results, in the order of their swept values.
func split(set *tables.Set) []*variant {
	moments := byVariant(set.Moments, func(r *tables.Moment) string { return r.Variant })
	gaps := byVariant(set.Gaps, func(r *tables.Gap) string { return r.Variant })
	weakErrors := byVariant(set.WeakErrors, func(r *tables.WeakError) string { return r.Variant })
	rates := byVariant(set.Rates, func(r *tables.Rate) string { return r.Variant })
	floors := byVariant(set.Floors, func(r *tables.Floor) string { return r.Variant })
	stationary := byVariant(set.Stationary, func(r *tables.Stationary) string { return r.Variant })
	covariances := byVariant(set.Covariances, func(r *tables.Covariance) string { return r.Variant })
	trajectories := byVariant(set.Trajectories, func(r *tables.Trajectory) string { return r.Variant })
	var variants []*variant
	for _, p := range set.Problems {
		name := p.Variant
		v := &variant{problem: p, Set: tables.Set{
			Moments: moments[name], Gaps: gaps[name], WeakErrors: weakErrors[name], Rates: rates[name],
			Floors: floors[name], Stationary: stationary[name], Covariances: covariances[name], Trajectories: trajectories[name],
		}}
		if v.index(); len(v.alphas) > 0 || set.Claims == nil {
			variants = append(variants, v)
		}
	}
	keys := set.SweptKeys()
	slices.SortFunc(variants, func(a, b *variant) int {
		for _, key := range keys {
			if c := compareSwept(a.problem.Swept[key], b.problem.Swept[key]); c != 0 {
				return c
			}
		}
		return cmp.Compare(a.problem.Variant, b.problem.Variant)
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

// compareSwept puts numbers in order, then text.
func compareSwept(a, b any) int {
	x, aIsNumber := a.(float64)
	y, bIsNumber := b.(float64)
	switch {
	case aIsNumber && bIsNumber:
		return cmp.Compare(x, y)
	case aIsNumber:
		return -1
	case bIsNumber:
		return 1
	}
	return cmp.Compare(fmt.Sprint(a), fmt.Sprint(b))
}

func (v *variant) index() {
	v.last = map[momentKey]*tables.Moment{}
	for i := range v.Moments {
		m := &v.Moments[i]
		if key := (momentKey{m.Alpha, m.Process, m.Test}); v.last[key] == nil || v.last[key].Step < m.Step {
			v.last[key] = m
		}
	}
	alphas, expected := map[float64]bool{}, map[string]float64{}
	for key := range v.last {
		alphas[key.alpha], expected[key.test] = true, 2
	}
	for _, r := range v.Rates {
		expected[r.Test] = min(cmp.Or(expected[r.Test], 2), r.Expected)
	}
	v.alphas = slices.Sorted(maps.Keys(alphas))
	v.tests = slices.SortedFunc(maps.Keys(expected), func(a, b string) int {
		return cmp.Or(cmp.Compare(expected[a], expected[b]), cmp.Compare(a, b))
	})
}

// rate returns a row of the rates table, or the zero Rate.
func (v *variant) rate(model, test, source string) tables.Rate {
	for _, r := range v.Rates {
		if r.Model == model && r.Test == test && r.Source == source {
			return r
		}
	}
	return tables.Rate{}
}

// models returns the models that have rates.
func (v *variant) models() []string {
	return where(processes, func(name *string) bool {
		return slices.ContainsFunc(v.Rates, func(r tables.Rate) bool { return r.Model == *name })
	})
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

// lastMoments returns the moments of a process at the last step, by stepsize and test.
func (v *variant) lastMoments(process string) []*tables.Moment {
	var rows []*tables.Moment
	for _, alpha := range v.alphas {
		for _, test := range v.tests {
			if m := v.last[momentKey{alpha, process, test}]; m != nil {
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
		if positive(m.Diverged) {
			alphas = append(alphas, m.Alpha)
		}
	}
	return slices.Compact(alphas)
}

func positive(n *int64) bool { return n != nil && *n > 0 }

// stepsizeRange writes "8 stepsizes, 2^-3 to 2^-10".
func (v *variant) stepsizeRange() string {
	switch n := len(v.alphas); n {
	case 0:
		return "no stepsizes"
	case 1:
		return "α = " + stepsize(v.alphas[0])
	default:
		return fmt.Sprintf("%s, %s to %s", count(n, "stepsize"), stepsize(v.alphas[n-1]), stepsize(v.alphas[0]))
	}
}
