package figures

import (
	"cmp"
	"slices"

	"github.com/tdsde/tdsde/estimators"
	"github.com/tdsde/tdsde/runner/internal/lists"
	"github.com/tdsde/tdsde/runner/internal/ranking"
	"github.com/tdsde/tdsde/runner/report/internal/chart"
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

// dropLongBars takes the bars out of each panel in which a typical one is longer than the range of the values. They
// would flatten the curves, and say nothing of their order, which is judged problem by problem.
func dropLongBars(panels []chart.Panel) (dropped bool) {
	for _, p := range panels {
		low, high, _ := valueRange(p.Series)
		if p.Y.Ceiling > 0 {
			high = min(high, p.Y.Ceiling)
		}
		bars := lists.Filter(pointsOf(p.Series), chart.Point.HasBar)
		long := lists.Filter(bars, func(at chart.Point) bool { return at.High-at.Low > high-low })
		if len(lists.Filter(p.Series, isSimulated)) < 2 || 2*len(long) <= len(bars) {
			continue
		}
		dropped = true
		for i, s := range p.Series {
			if s.AllPoints == nil {
				p.Series[i].AllPoints = s.Points
			}
			p.Series[i].Points = lists.Map(s.Points, func(at chart.Point) chart.Point {
				return chart.Point{X: at.X, Y: at.Y, Hollow: at.Hollow}
			})
		}
	}
	return dropped
}
