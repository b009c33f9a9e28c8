package figures

import (
	"cmp"
	"math"

	"github.com/tdsde/tdsde/runner/internal/lists"
	"github.com/tdsde/tdsde/runner/report/internal/chart"
)

// A panel builds a chart's panel in the way that all figures share.
type panel struct {
	chart.Panel
	// scattered says that nothing lies between the points of a curve, as with categories.
	scattered bool
	// pool, if not nil, says that a curve has a datum from each of several seeds at every x, and makes them one.
	pool   func(x float64, seeds []datum) datum
	marked int // how many series have markers so far
}

func newPanel(title string, x chart.Axis) *panel {
	return &panel{Panel: chart.Panel{Title: title, X: x}, scattered: x.Names != nil}
}

// add draws some data, in any order.
func (p *panel) add(style chart.Series, data []datum) {
	data = lists.SortedBy(data, func(d datum) float64 { return d.X })
	if p.pool != nil {
		data = lists.Map(lists.GroupBy(data, func(d datum) float64 { return d.X }), func(seeds []datum) datum {
			return p.pool(seeds[0].X, seeds)
		})
	}
	p.addCurve(style, data)
}

// addCurve draws a line through the exact values and markers at the simulated ones. Where there are no
// exact values a thin line joins the markers, and without simulated ones the line has small markers.
func (p *panel) addCurve(style chart.Series, data []datum) {
	exact, simulated := lists.Map(data, datum.exactPoint), lists.Map(data, datum.simulatedPoint)
	asExact, asSimulated, repeated := style, style, style
	repeated.Repeats = true
	if style.Line == chart.NoLine && p.pool == nil { // or it is a theory's line, or of several problems
		asExact.Part, asSimulated.Part = "exact", "simulated"
	}
	if hasValues(exact) {
		p.line(asExact, cmp.Or(style.Line, chart.Solid), exact)
	}
	if rest := beyondExact(data); hasValues(rest) && !p.scattered {
		p.line(repeated, chart.Thin, rest)
	}
	switch {
	case hasValues(simulated):
		p.markers(asSimulated, simulated)
	case hasValues(exact):
		repeated.Small = true
		p.markers(repeated, exact)
	}
}

// beyondExact returns the resolved simulated points that have no exact value, and the exact ones next to those.
func beyondExact(data []datum) (points []chart.Point) {
	data = lists.Filter(data, func(d datum) bool { return !isUnresolved(d.Point) })
	isOnlySimulated := func(i int) bool {
		return 0 <= i && i < len(data) && data[i].exact == nil && isKnown(data[i].Point)
	}
	for i, d := range data {
		switch {
		case d.exact == nil:
			points = append(points, d.Point)
		case isOnlySimulated(i-1) || isOnlySimulated(i+1):
			points = append(points, d.exactPoint())
		default:
			points = append(points, point(d.X, nil))
		}
	}
	return points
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
		style.AllPoints, style.Points = style.Points, p.thinned(style.Points)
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
