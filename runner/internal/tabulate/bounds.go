package tabulate

import (
	"fmt"
	"math"

	"github.com/dustin/go-humanize/english"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/runner/tables"
)

// WhatIsKnown says how large a model's weak error on a test can be at most, beside the least that those of the SDE and its
// rivals can be. It takes the stepsize at which the error is best bounded, as a multiple of α^order. It returns "" if none is.
func WhatIsKnown(rows []tables.WeakError, process model.Process, test string, order float64) string {
	alpha, bound := 0.0, 0.0
	for _, r := range rows {
		_, most := boundsOf(r)
		sharper := alpha == 0 || most/math.Pow(r.Alpha, order) < bound/math.Pow(alpha, order)
		if r.Model == process.String() && r.Test == test && most > 0 && sharper {
			alpha, bound = r.Alpha, most
		}
	}
	if alpha == 0 {
		return ""
	}
	var others []string
	for _, other := range model.Models {
		floor := 0.0
		for _, r := range rows {
			if least, _ := boundsOf(r); r.Model == other.String() && r.Test == test && r.Alpha == alpha {
				floor = max(floor, least)
			}
		}
		if floor > 0 && other != process && (other.Rival() || other == model.SDE) {
			others = append(others, fmt.Sprintf("%.2g for %s", outward(floor, math.Floor), other))
		}
	}
	text := fmt.Sprintf("at α = %s the error is at most %.2g", stepsizeName(alpha), outward(bound, math.Ceil))
	if len(others) == 0 {
		return text
	}
	return text + ", against at least " + english.WordSeries(others, "and")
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
