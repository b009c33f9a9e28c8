package figures

import (
	"cmp"
	"math"
	"slices"

	"github.com/tdsde/tdsde/runner/internal/lists"
	"github.com/tdsde/tdsde/runner/report/internal/chart"
)

// A panel builds a chart's panel in the way that all figures share.
type panel struct {
	chart.Panel
	// scattered says that nothing lies between the points of a curve, as with categories.
	scattered bool
	// overSeeds says that a curve has a datum from each of several seeds at every x.
	overSeeds bool
	marked    int // how many series have markers so far
}

func newPanel(title string, x chart.Axis) *panel {
	return &panel{Panel: chart.Panel{Title: title, X: x}, scattered: x.Names != nil}
}

// add draws some data, in any order.
func (p *panel) add(style chart.Series, data []datum) {
	data = lists.SortedBy(data, func(d datum) float64 { return d.X })
	if p.overSeeds {
		p.addBand(style, data)
	} else {
		p.addCurve(style, data)
	}
}

// addCurve draws a line through the exact values and markers at the simulated ones. Without exact
// values a thin line joins the markers, and without simulated ones the line has small markers.
func (p *panel) addCurve(style chart.Series, data []datum) {
	exact, simulated := lists.Map(data, datum.exactPoint), lists.Map(data, datum.simulatedPoint)
	switch {
	case hasValues(exact):
		p.line(style, cmp.Or(style.Line, chart.Solid), exact)
	case hasValues(simulated) && !p.scattered:
		p.line(style, chart.Thin, slices.DeleteFunc(slices.Clone(simulated), isUnresolved))
	}
	switch {
	case hasValues(simulated):
		p.markers(style, simulated)
	case hasValues(exact):
		style.Small = true
		p.markers(style, exact)
	}
}

// addBand draws the data of several seeds as their range, about a curve through their medians.
// The range is of the simulated values if there are any. An x that under half of the seeds have is left out.
func (p *panel) addBand(style chart.Series, data []datum) {
	byX := lists.GroupBy(data, func(d datum) float64 { return d.X })
	seeds := 0
	for _, alike := range byX {
		seeds = max(seeds, len(alike))
	}
	rangeOf := datum.exactPoint
	if hasValues(lists.Map(data, datum.simulatedPoint)) {
		rangeOf = datum.simulatedPoint
	}
	var medians []datum
	var ranges []chart.Point
	for _, alike := range byX {
		if 2*len(alike) < seeds {
			continue
		}
		x := alike[0].X
		middle := point(x, median(values(alike, datum.simulatedPoint)))
		middle.Hollow = slices.ContainsFunc(lists.Map(alike, datum.simulatedPoint), lacksErrorBar)
		medians = append(medians, datum{middle, median(values(alike, datum.exactPoint))})
		if ys := values(alike, rangeOf); len(ys) > 0 {
			ranges = append(ranges, interval(x, median(ys), &ys[0], &ys[len(ys)-1]))
		}
	}
	p.addCurve(style, medians)
	if slices.ContainsFunc(ranges, chart.Point.HasBar) {
		band := chart.Series{Label: style.Label, Color: style.Color, Band: true, Points: p.path(ranges)}
		p.Series = append(p.Series, band)
	}
}

// values returns the known values of one part of the data, ascending.
func values(data []datum, part func(datum) chart.Point) []float64 {
	ys := lists.Map(lists.Filter(lists.Map(data, part), isKnown), yOf)
	slices.Sort(ys)
	return ys
}

func median(sorted []float64) *float64 {
	n := len(sorted)
	if n == 0 {
		return nil
	}
	return new(sorted[(n-1)/2]/2 + sorted[n/2]/2)
}

// path returns the points to be joined. A scattered panel breaks the path after each, which then shows as a dash.
func (p *panel) path(points []chart.Point) []chart.Point {
	if !p.scattered {
		return points
	}
	return lists.FlatMap(points, func(at chart.Point) []chart.Point { return []chart.Point{at, point(at.X, nil)} })
}

// line joins the points, without their bars.
func (p *panel) line(style chart.Series, line chart.Line, points []chart.Point) {
	style.Line, style.Marker = line, chart.NoMarker
	style.Points = p.path(lists.Map(points, func(at chart.Point) chart.Point { return point(at.X, &at.Y) }))
	p.Series = append(p.Series, style)
}

// A curve with more than mostMarkers points has about sparseMarkers markers.
const (
	mostMarkers   = 16
	sparseMarkers = 9
)

// markers marks the points, or a few of a long curve's.
func (p *panel) markers(style chart.Series, points []chart.Point) {
	if style.Marker == chart.NoMarker {
		return
	}
	style.Line = chart.NoLine
	style.Points = lists.Filter(points, func(at chart.Point) bool {
		isOffAxis := p.X.Log && at.X <= 0
		return isKnown(at) && !isOffAxis
	})
	if len(style.Points) > mostMarkers && !p.scattered {
		style.Points = p.thinned(style.Points)
	}
	p.Series = append(p.Series, style)
	p.marked++
}

// thinned picks points at about even distances along the axis. Each curve starts at
// its own share of that distance, by the golden ratio, so that other curves' markers do not hide its own.
func (p *panel) thinned(points []chart.Point) []chart.Point {
	place := xOf
	if p.X.Log {
		place = func(at chart.Point) float64 { return math.Log(at.X) }
	}
	_, stagger := math.Modf(float64(p.marked) * (math.Phi - 1))
	spacing := (place(lists.Last(points)) - place(points[0])) / sparseMarkers
	next := place(points[0]) + stagger*spacing
	return lists.Filter(points, func(at chart.Point) bool {
		due := place(at) >= next
		if due {
			next = max(next+spacing, place(at)+spacing*0.8)
		}
		return due
	})
}
