package view

import (
	"maps"
	"math"
	"slices"
	"strconv"

	"github.com/tdsde/tdsde/runner/internal/lists"
	"github.com/tdsde/tdsde/runner/report/internal/words"
	"github.com/tdsde/tdsde/runner/tables"
)

// FewestStepsizes is how many show a variant that has no best one: its largest, its smallest and one between.
const FewestStepsizes = 3

// Stepsize writes α as an experiment file would.
func (v *Variant) Stepsize(alpha float64) string { return writeStepsize(alpha, v.Alphas) }

// Stepsize writes α in one way for all the variants.
func (s Sweep) Stepsize(alpha float64) string { return writeStepsize(alpha, s.stepsizes) }

func writeStepsize(alpha float64, grid []float64) string {
	if words.ReadsAsPower(alpha, grid) {
		return "2^" + strconv.Itoa(math.Ilogb(alpha))
	}
	return words.Short(alpha)
}

// StableStepsizes returns those at which TD and the SDE are stable and did not diverge.
// Where the mean is unstable, it returns those that did not diverge. It returns at least the smallest.
func (v *Variant) StableStepsizes() []float64 {
	limit := slices.Min(slices.Concat(v.Diverged(TD), v.Diverged(SDE), []float64{math.Inf(1)}))
	if !v.Unstable {
		limit = min(limit, lists.ValueOr(v.TDStabilityLimit, limit), lists.ValueOr(v.SDEStabilityLimit, limit))
	}
	below, _ := slices.BinarySearch(v.Alphas, limit)
	return v.Alphas[:min(max(below, 1), len(v.Alphas))]
}

// ShownStepsize is that of the figures that show only one: the best one for a
// fixed length, or else the largest stable one, where processes differ most.
func (v *Variant) ShownStepsize() float64 {
	if best := v.Ranks.Best(); best != nil && !slices.Contains(v.Tests, best.Test) { // a choice has left that out
		return best.Alpha
	}
	if decided := v.DecidedRankings(); len(decided) > 0 {
		return decided[0].Best().Alpha
	}
	return slices.Max(append([]float64{0}, v.StableStepsizes()...))
}

// A Choice holds the stepsize at which each variant's value is shown. A variant with no value has none.
type Choice map[*Variant]float64

// Stepsizes returns those that were chosen, ascending.
func (c Choice) Stepsizes() []float64 { return lists.Ascending(slices.Collect(maps.Values(c))) }

// ChooseFloors prefers stepsizes at which TD's floor was simulated with an error bar, and then those where it is exact.
func ChooseFloors(variants ...*Variant) Choice {
	return choose(lists.Filter(variants, (*Variant).HasFloor),
		func(v *Variant) []tables.Floor { return v.FloorsOf(TD) }, floorAlpha,
		func(r tables.Floor) bool { return r.Stderr != nil },
		func(r tables.Floor) bool { return r.Stderr != nil || r.Exact != nil },
		func(r tables.Floor) bool { return r.MSE != nil || r.Exact != nil })
}

// ChooseWeakErrors prefers stepsizes at which the SDE's weak error on a test is resolved by simulation.
func ChooseWeakErrors(variants []*Variant, test string) Choice {
	return choose(variants,
		func(v *Variant) []tables.WeakError { return v.NonzeroWeakErrors(SDE, test) }, weakErrorAlpha,
		IsResolved,
		func(r tables.WeakError) bool { return IsResolved(r) || r.Exact != nil })
}

// IsResolved reports whether a simulated weak error stands clear of its noise.
func IsResolved(r tables.WeakError) bool { return lists.ValueOr(r.Resolved, false) }

// choose takes the smallest stepsize at which all the variants have a row, under the first standard that leaves one.
// Failing that each takes its own smallest, where it is nearest to its limit. The last standard is the most lenient.
func choose[Row any](
	variants []*Variant, rowsOf func(*Variant) []Row, alphaOf func(Row) float64, standards ...func(Row) bool,
) Choice {
	stepsizes := func(v *Variant, standard func(Row) bool) []float64 {
		return lists.Map(lists.Filter(rowsOf(v), standard), alphaOf)
	}
	chosen := Choice{}
	for _, v := range variants {
		if alphas := stepsizes(v, lists.Last(standards)); len(alphas) > 0 {
			chosen[v] = alphas[0]
		}
	}
	for _, standard := range standards {
		holders := map[float64]int{}
		for v := range chosen {
			for _, alpha := range stepsizes(v, standard) {
				holders[alpha]++
			}
		}
		for _, alpha := range slices.Sorted(maps.Keys(holders)) {
			if holders[alpha] < len(chosen) {
				continue
			}
			for v := range chosen {
				chosen[v] = alpha
			}
			return chosen
		}
	}
	return chosen
}
