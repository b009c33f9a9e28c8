package settle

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

// WhatIsKnown says how large a model's weak error on a test can be at most, beside the other models whose errors are
// surely larger. Of a rival it says only by how much it is surely worse than the SDE. It returns "" if there is no
// such bound.
func WhatIsKnown(rows []tables.WeakError, process model.Process, test string, order float64) string {
	isRival := process.Model().Rival
	bounded, isOther := process, func(p model.Process) bool { return p.Model().Rival || p == model.SDE }
	if isRival {
		bounded, isOther = model.SDE, func(p model.Process) bool { return p == process }
	}

	upper := map[float64]float64{}                   // of the bounded model, by stepsize
	lower := map[model.Process]map[float64]float64{} // of the others
	for _, row := range rows {
		of, _ := diffusion.Named(row.Model)
		switch low, high := boundsOf(row); {
		case row.Test != test || high == 0:
		case of == bounded:
			upper[row.Alpha] = min(high, cmp.Or(upper[row.Alpha], high))
		case isOther(of):
			if lower[of] == nil {
				lower[of] = map[float64]float64{}
			}
			lower[of][row.Alpha] = max(lower[of][row.Alpha], low)
		}
	}
	if len(upper) == 0 {
		return ""
	}

	alpha := mostTelling(upper, lower, order)
	atMost := twoDigits(upper[alpha], math.Ceil)
	var worse []string
	for _, other := range diffusion.Models() {
		if atLeast := twoDigits(lower[other][alpha], math.Floor); atLeast > atMost {
			worse = append(worse, fmt.Sprintf("%.2g for %s", atLeast, other))
		}
	}
	text := fmt.Sprintf("at α = %s the error of %s is at most %.2g", stepsizeName(alpha), bounded, atMost)
	switch {
	case len(worse) > 0:
		return text + ", against at least " + english.WordSeries(worse, "and")
	case isRival:
		return ""
	}
	return text
}

// mostTelling returns the stepsize that best sets the bounded model apart from all the others,
// or else the one at which its error is best bounded as a multiple of α^order.
func mostTelling(upper map[float64]float64, lower map[model.Process]map[float64]float64, order float64) float64 {
	separation := func(alpha float64) float64 {
		ratio := math.Inf(1)
		for _, bounds := range lower {
			ratio = min(ratio, bounds[alpha]/upper[alpha])
		}
		return ratio
	}
	sharpness := func(alpha float64) float64 { return math.Pow(alpha, order) / upper[alpha] }
	return slices.MaxFunc(slices.Sorted(maps.Keys(upper)), func(a, b float64) int {
		return cmp.Or(cmp.Compare(separation(a), separation(b)), cmp.Compare(sharpness(a), sharpness(b)))
	})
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

// twoDigits rounds a bound in the direction that keeps it one.
func twoDigits(bound float64, round func(float64) float64) float64 {
	unit := math.Pow(10, math.Floor(math.Log10(bound))-1)
	return round(bound/unit) * unit
}

// stepsizeName writes a power of two as one.
func stepsizeName(alpha float64) string {
	if alpha == model.PowerOfTwoBelow(alpha) {
		return powerOfTwo(alpha)
	}
	return fmt.Sprintf("%.4g", alpha)
}
