package report

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/tdsde/tdsde/runner/report/internal/chart"
	"github.com/tdsde/tdsde/runner/tables"
)

// A curve with more than mostMarkers points has about sparseMarkers markers.
const (
	mostMarkers   = 16
	sparseMarkers = 9
)

// reading is a quantity at one x, as far as it was simulated and calculated.
type reading struct {
	simulated chart.Point
	exact     *float64
}

// point has no value where y is null.
func point(x float64, y *float64) chart.Point { return interval(x, y, nil, nil) }

func interval(x float64, y, low, high *float64) chart.Point {
	p := chart.Point{X: x, Y: valueOr(y, math.NaN())}
	if low != nil && high != nil {
		p.Low, p.High = *low, *high
	}
	return p
}

// measured is a mean with its 95% interval. One that has none is hollow, or it would pass for a very precise one.
func measured(x float64, mean, stderr *float64) chart.Point {
	if mean == nil || stderr == nil {
		p := point(x, mean)
		p.Hollow = mean != nil
		return p
	}
	half := z95 * *stderr
	return interval(x, mean, new(*mean-half), new(*mean+half))
}

// estimated is a mean with its own interval. Tables of format 1 have only the standard error.
func estimated(x float64, mean, stderr, low, high *float64) chart.Point {
	if low == nil || high == nil {
		return measured(x, mean, stderr)
	}
	return interval(x, mean, low, high)
}

func momentReading(x float64, m *tables.Moment) reading {
	return reading{estimated(x, m.Mean, m.Stderr, m.Low, m.High), m.Exact}
}

func exactReading(x float64, y *float64) reading { return reading{point(x, nil), y} }

func isKnown(p *chart.Point) bool { return !math.IsNaN(p.Y) }

func hasValues(points []chart.Point) bool {
	return slices.ContainsFunc(points, func(p chart.Point) bool { return isKnown(&p) })
}

func byX(a, b chart.Point) int { return cmp.Compare(a.X, b.X) }

// panel builds a chart's panel in the way that all figures share. Its X axis must be set before a curve is added.
type panel struct {
	chart.Panel
	// scattered says that nothing lies between the points of a curve, as with categories.
	scattered bool
	curves    int
}

func newPanel(title string, x chart.Axis) *panel {
	return &panel{Panel: chart.Panel{Title: title, X: x}, scattered: x.Names != nil}
}

// add draws a line through the exact values and markers at the simulated ones. Without exact
// values a thin line joins the markers, and without simulated ones the line has small markers.
func (p *panel) add(style chart.Series, readings []reading) {
	exact := collect(readings, func(r reading) chart.Point { return point(r.simulated.X, r.exact) })
	simulated := collect(readings, func(r reading) chart.Point { return r.simulated })
	slices.SortStableFunc(exact, byX)
	slices.SortStableFunc(simulated, byX)
	switch {
	case hasValues(exact) && hasValues(simulated):
		p.line(style, cmp.Or(style.Line, chart.Solid), exact)
		p.markers(style, simulated)
	case hasValues(exact):
		p.line(style, cmp.Or(style.Line, chart.Solid), exact)
		style.Small = true
		p.markers(style, exact)
	case hasValues(simulated):
		if !p.scattered {
			isResolved := func(at *chart.Point) bool { return !at.Hollow || at.Low >= at.High }
			p.line(style, chart.Thin, where(simulated, isResolved))
		}
		p.markers(style, simulated)
	}
}

// line joins the points, which a scattered panel shows as dashes instead.
func (p *panel) line(style chart.Series, line chart.Line, points []chart.Point) {
	style.Line, style.Marker, style.Points = line, chart.NoMarker, nil
	for _, at := range points {
		style.Points = append(style.Points, chart.Point{X: at.X, Y: at.Y})
		if p.scattered {
			style.Points = append(style.Points, point(at.X, nil))
		}
	}
	p.Series = append(p.Series, style)
}

// markers marks the points, or a few of a long curve's, staggered so that those of other curves do not hide them.
func (p *panel) markers(style chart.Series, points []chart.Point) {
	if style.Marker == chart.NoMarker {
		return
	}
	place := func(at chart.Point) float64 { return at.X }
	if p.X.Log {
		place = func(at chart.Point) float64 { return math.Log(at.X) }
	}
	style.Line = chart.NoLine
	style.Points = where(points, func(at *chart.Point) bool { return isKnown(at) && (!p.X.Log || at.X > 0) })
	if all := style.Points; len(all) > mostMarkers && !p.scattered {
		_, stagger := math.Modf(float64(p.curves) * (math.Phi - 1))
		spacing := (place(all[len(all)-1]) - place(all[0])) / sparseMarkers
		next := place(all[0]) + stagger*spacing
		style.Points = where(all, func(at *chart.Point) bool {
			due := place(*at) >= next
			if due {
				next = max(next+spacing, place(*at)+spacing*0.8)
			}
			return due
		})
	}
	p.Series, p.curves = append(p.Series, style), p.curves+1
}

// addBand draws the readings of several seeds as their range, about a curve through their medians.
// An x that under half of the seeds have is left out.
func (p *panel) addBand(style chart.Series, readings []reading) {
	simulated, exact, seeds := map[float64][]float64{}, map[float64][]float64{}, map[float64]int{}
	lacksErrorBar, most := map[float64]bool{}, 0
	for _, r := range readings {
		x := r.simulated.X
		seeds[x]++
		most = max(most, seeds[x])
		if isKnown(&r.simulated) {
			simulated[x] = append(simulated[x], r.simulated.Y)
			lacksErrorBar[x] = lacksErrorBar[x] || r.simulated.Hollow && r.simulated.Low >= r.simulated.High
		}
		if r.exact != nil {
			exact[x] = append(exact[x], *r.exact)
		}
	}
	band := chart.Series{Label: style.Label, Color: style.Color, Band: true, Guide: style.Guide}
	var medians []reading
	for _, x := range slices.Sorted(maps.Keys(seeds)) {
		if 2*seeds[x] < most {
			continue
		}
		middle := point(x, median(simulated[x]))
		middle.Hollow = lacksErrorBar[x]
		medians = append(medians, reading{middle, median(exact[x])})
		values := simulated[x]
		if len(simulated) == 0 {
			values = exact[x]
		}
		if len(values) > 0 {
			band.Points = append(band.Points, chart.Point{X: x, Y: *median(values), Low: slices.Min(values), High: slices.Max(values)})
		}
		if p.scattered {
			band.Points = append(band.Points, point(x, nil))
		}
	}
	p.add(style, medians)
	if slices.ContainsFunc(band.Points, func(at chart.Point) bool { return at.Low < at.High }) {
		p.Series = append(p.Series, band)
	}
}

func median(values []float64) *float64 {
	if len(values) == 0 {
		return nil
	}
	sorted := slices.Sorted(slices.Values(values))
	return new(sorted[(len(sorted)-1)/2]/2 + sorted[len(sorted)/2]/2)
}

// slope returns a guide through (x, y) along which y ∝ xᵖ, from one end to the other.
func slope(label string, line chart.Line, p, x, y float64, ends ...float64) chart.Series {
	return chart.Series{Label: label, Color: grey, Line: line, Guide: true, Points: collect(ends, func(end float64) chart.Point {
		return chart.Point{X: end, Y: y * math.Pow(end/x, p)}
	})}
}
