package figures

import (
	"cmp"
	"slices"

	"github.com/tdsde/tdsde/estimators"
	"github.com/tdsde/tdsde/runner/internal/lists"
	"github.com/tdsde/tdsde/runner/internal/ranking"
)

// The variants that differ only in their seeds are drawn as one curve, with a bar at each marker.
// Bands about several curves would hide one another.

// knownValues returns each seed's value, exact if it can be, leaving out those that have none.
func knownValues(seeds []datum) (values []float64) {
	for _, d := range seeds {
		if d.exact != nil || isKnown(d.Point) {
			values = append(values, *cmp.Or(d.exact, &d.Y))
		}
	}
	return values
}

// lacksAnyErrorBar reports whether some seed's value is simulated and has none.
func lacksAnyErrorBar(seeds []datum) bool {
	return slices.ContainsFunc(seeds, func(d datum) bool { return d.exact == nil && lacksErrorBar(d.Point) })
}

// meanOver pools so many seeds as a ranking does: by their mean, with its 95% interval, if all have a value.
func meanOver(count int) func(float64, []datum) datum {
	return func(x float64, seeds []datum) datum {
		values := knownValues(seeds)
		if len(values) < count {
			return exactly(x, nil)
		}
		mean := ranking.MeanOf(values).Within(estimators.Critical95(count))
		if lacksAnyErrorBar(seeds) {
			return datum{measured(x, &mean.Mean, nil), nil}
		}
		return datum{interval(x, &mean.Mean, &mean.Low, &mean.High), nil}
	}
}

// medianOver pools so many seeds by their median and their range, if half of them have a value.
// It suits quantities that differ in scale from one problem to the next.
func medianOver(count int) func(float64, []datum) datum {
	return func(x float64, seeds []datum) datum {
		values := slices.Sorted(slices.Values(knownValues(seeds)))
		n := len(values)
		if 2*n < count {
			return exactly(x, nil)
		}
		median := values[(n-1)/2]/2 + values[n/2]/2
		if lacksAnyErrorBar(seeds) {
			return datum{measured(x, &median, nil), nil}
		}
		return datum{interval(x, &median, &values[0], new(lists.Last(values))), nil}
	}
}
