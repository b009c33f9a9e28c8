package report

import (
	"maps"
	"slices"

	"github.com/tdsde/tdsde/runner/tables"
)

// A choice holds the stepsize at which each variant's value is shown. A variant with no value has none.
type choice map[*variant]float64

// An offer returns the stepsizes, ascending, at which a variant has a value of some quality.
type offer func(*variant) []float64

// chooseStepsizes takes the smallest stepsize that all the variants share, under the first offer that has one.
// Failing that each takes its own smallest, where it is nearest to its limit. The last offer must include the others.
func chooseStepsizes(variants []*variant, offers ...offer) choice {
	chosen := choice{}
	for _, v := range variants {
		if alphas := offers[len(offers)-1](v); len(alphas) > 0 {
			chosen[v] = alphas[0]
		}
	}
	for _, offered := range offers {
		holders := map[float64]int{}
		for v := range chosen {
			for _, alpha := range offered(v) {
				holders[alpha]++
			}
		}
		maps.DeleteFunc(holders, func(_ float64, n int) bool { return n < len(chosen) })
		if len(holders) > 0 {
			shared := slices.Min(slices.Collect(maps.Keys(holders)))
			for v := range chosen {
				chosen[v] = shared
			}
			break
		}
	}
	return chosen
}

const choiceCaption = "Values over α are at one stepsize if the variants share one, and otherwise each at its smallest."

// title says at which stepsizes a panel's values are.
func (c choice) title() string {
	alphas := slices.Compact(slices.Sorted(maps.Values(c)))
	switch len(alphas) {
	case 0:
		return ""
	case 1:
		return "at α = " + stepsizeSymbol(alphas[0], alphas)
	}
	return "at unlike α, " + stepsizeSymbol(alphas[len(alphas)-1], alphas) + " to " + stepsizeSymbol(alphas[0], alphas)
}

// chooseFloors prefers stepsizes at which TD's floor was simulated with an error bar, and then those where it is exact.
func chooseFloors(variants ...*variant) choice {
	floorsWith := func(has func(*tables.Floor) bool) offer {
		return func(v *variant) []float64 {
			if !v.hasFloor() {
				return nil
			}
			return collect(where(v.floors(td), has), func(r tables.Floor) float64 { return r.Alpha })
		}
	}
	return chooseStepsizes(variants,
		floorsWith(func(r *tables.Floor) bool { return r.Stderr != nil }),
		floorsWith(func(r *tables.Floor) bool { return r.Stderr != nil || r.Exact != nil }),
		floorsWith(func(r *tables.Floor) bool { return r.MSE != nil || r.Exact != nil }))
}

// chooseWeakErrors prefers stepsizes at which the SDE's weak error on a test is resolved by simulation.
func chooseWeakErrors(variants []*variant, test string) choice {
	errorsWith := func(has func(*tables.WeakError) bool) offer {
		return func(v *variant) []float64 {
			if v.vanishes(sde, test) {
				return nil
			}
			return collect(where(v.weakErrors(sde, test), has), func(r tables.WeakError) float64 { return r.Alpha })
		}
	}
	return chooseStepsizes(variants,
		errorsWith(func(r *tables.WeakError) bool { return valueOr(r.Resolved, false) }),
		errorsWith(func(r *tables.WeakError) bool { return valueOr(r.Resolved, false) || r.Exact != nil }))
}

// fewestStepsizes is how many show a variant that has no best one: its largest, its smallest and one between.
const fewestStepsizes = 3

// sampleStepsizes returns the stepsizes of a table that has the given number of rows for each.
func (v *variant) sampleStepsizes(rowsEach int) []float64 {
	return spread(v.alphas, max(fewestStepsizes, finalRows/max(rowsEach, 1)))
}
