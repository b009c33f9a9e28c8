package tabulate

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/dustin/go-humanize/english"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/diffusion"
	"github.com/tdsde/tdsde/runner/tables"
)

// WhatIsKnown says how large a model's weak error on a test can be at most, beside the other models whose errors are surely
// larger. It takes the stepsize that best sets the model apart from them all, or else the one at which its error is best
// bounded as a multiple of α^order. Of a rival it says only by how much it is surely worse than the SDE. It returns "" if
// there is no such bound.
func WhatIsKnown(rows []tables.WeakError, process model.Process, test string, order float64) string {
	bounded, isOther := process, func(p model.Process) bool { return p.Model().Rival || p == model.SDE }
	if process.Model().Rival {
		bounded, isOther = model.SDE, func(p model.Process) bool { return p == process }
	}
	least, most := map[string]map[float64]float64{}, map[float64]float64{}
	for _, r := range rows {
		other, _ := diffusion.Named(r.Model)
		switch low, high := boundsOf(r); {
		case r.Test != test || high == 0:
		case other == bounded:
			most[r.Alpha] = min(high, cmp.Or(most[r.Alpha], high))
		case isOther(other):
			if least[r.Model] == nil {
				least[r.Model] = map[float64]float64{}
			}
			least[r.Model][r.Alpha] = max(least[r.Model][r.Alpha], low)
		}
	}
	if len(most) == 0 {
		return ""
	}
	apart := func(alpha float64) float64 {
		ratio := math.Inf(1)
		for _, bounds := range least {
			ratio = min(ratio, bounds[alpha]/most[alpha])
		}
		return ratio
	}
	sharpness := func(alpha float64) float64 { return math.Pow(alpha, order) / most[alpha] }
	alpha := slices.MaxFunc(slices.Sorted(maps.Keys(most)), func(a, b float64) int {
		return cmp.Or(cmp.Compare(apart(a), apart(b)), cmp.Compare(sharpness(a), sharpness(b)))
	})
	var others []string
	upper := outward(most[alpha], math.Ceil)
	for _, other := range diffusion.Names(diffusion.Models()) {
		if lower := outward(least[other][alpha], math.Floor); lower > upper {
			others = append(others, fmt.Sprintf("%.2g for %s", lower, other))
		}
	}
	text := fmt.Sprintf("at α = %s the error of %s is at most %.2g", stepsizeName(alpha), bounded, upper)
	switch {
	case len(others) > 0:
		return text + ", against at least " + english.WordSeries(others, "and")
	case process.Model().Rival:
		return ""
	}
	return text
}

// boundsOf returns the least and the most that a weak error can be, which are 0 if nothing is known of it.
func boundsOf(r tables.WeakError) (least, most float64) {
	switch {
	case r.Exact != nil:
		return *r.Exact, *r.Exact
	case r.Low != nil && r.High != nil:
		return *r.Low, *r.High
	}
	return 0, 0
}

// outward keeps two digits of a bound, rounding it so that it stays one.
func outward(bound float64, round func(float64) float64) float64 {
	unit := math.Pow(10, math.Floor(math.Log10(bound))-1)
	return round(bound/unit) * unit
}

// stepsizeName writes a power of two as one.
func stepsizeName(alpha float64) string {
	if alpha == model.PowerOfTwoBelow(alpha) {
		return stepsizeText(alpha)
	}
	return fmt.Sprintf("%.4g", alpha)
}
