package report

import (
	"cmp"
	"image/color"
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/tdsde/tdsde/runner/report/internal/chart"
)

func rgb(hex uint32) color.Color {
	return color.RGBA{R: uint8(hex >> 16), G: uint8(hex >> 8), B: uint8(hex), A: 0xff}
}

var (
	black = rgb(0x000000)
	grey  = rgb(0x777777)
	// processColors follows the order of processes, in Okabe and Ito's palette
	// for colour-blind readers. Each process has a marker of its own as well.
	processColors = []color.Color{black, rgb(0x0072b2), rgb(0xe69f00), rgb(0xd55e00), rgb(0x009e73), rgb(0xcc79a7)}
	// otherColors are for series that are no process, from Tol's muted palette.
	otherColors = []color.Color{
		rgb(0x332288), rgb(0xcc6677), rgb(0x44aa99), rgb(0x999933),
		rgb(0x882255), rgb(0x88ccee), rgb(0x117733), rgb(0xaa4499),
	}
	// shades of the SDE's blue tell stepsizes apart, the smallest darkest.
	shades = []color.Color{rgb(0x003a5c), rgb(0x2a8cc7), rgb(0x97cbea)}
)

func marker(i int) chart.Marker { return chart.Circle + chart.Marker(i%chart.Markers) }

// processRank is the place in processes of the one that a series' name starts
// with, and len(processes) if there is none.
func processRank(name string) int {
	end := strings.IndexFunc(name+" ", func(r rune) bool { return !unicode.IsLetter(r) })
	if i := slices.Index(processes, strings.ToLower(name[:end])); i >= 0 {
		return i
	}
	return len(processes)
}

func processStyle(process string) chart.Series {
	i := processRank(process)
	return chart.Series{Label: process, Color: processColors[i], Marker: marker(i)}
}

// seriesStyles gives a series named after a process that process's colour, with
// a new marker each time, and the others colours that no process has.
func seriesStyles(names []string) []chart.Series {
	seen := map[int]int{}
	return collect(names, func(name string) chart.Series {
		rank := processRank(name)
		n := seen[rank]
		seen[rank]++
		if rank < len(processes) {
			return chart.Series{Label: name, Color: processColors[rank], Line: chart.Solid, Marker: marker(rank + n)}
		}
		return chart.Series{Label: name, Color: otherColors[n%len(otherColors)], Line: chart.Solid, Marker: marker(n)}
	})
}

// reading is a quantity at x, as far as it was simulated and calculated.
type reading struct {
	simulated chart.Point
	exact     *float64
}

// point has no value where y is null.
func point(x float64, y *float64) chart.Point { return interval(x, y, nil, nil) }

func interval(x float64, y, low, high *float64) chart.Point {
	p := chart.Point{X: x, Y: *cmp.Or(y, new(math.NaN()))}
	if low != nil && high != nil {
		p.Low, p.High = *low, *high
	}
	return p
}

// measured is a mean with its 95% interval.
func measured(x float64, mean, stderr *float64) chart.Point {
	if mean == nil || stderr == nil {
		return point(x, mean)
	}
	return interval(x, mean, new(*mean-z95**stderr), new(*mean+z95**stderr))
}

func hasValues(s chart.Series) bool {
	return slices.ContainsFunc(s.Points, func(p chart.Point) bool { return !math.IsNaN(p.Y) })
}

func byX(a, b chart.Point) int { return cmp.Compare(a.X, b.X) }

// curve draws readings as every figure does: a line through the exact values,
// and markers for the simulated ones.
func curve(style chart.Series, readings []reading) []chart.Series {
	exact, simulated := style, style
	exact.Line, exact.Marker, simulated.Line = chart.Solid, chart.NoMarker, chart.NoLine
	for _, r := range readings {
		exact.Points = append(exact.Points, point(r.simulated.X, r.exact))
		simulated.Points = append(simulated.Points, r.simulated)
	}
	slices.SortFunc(exact.Points, byX)
	slices.SortFunc(simulated.Points, byX)
	return []chart.Series{exact, simulated}
}

// timeCurve is curve with fewer markers. The offset, in [0, 1), staggers those of several curves.
func timeCurve(style chart.Series, readings []reading, offset float64) []chart.Series {
	const markers = 10
	series := curve(style, readings)
	all := series[1].Points
	if len(all) <= markers {
		return series
	}
	var kept []chart.Point
	gap := all[len(all)-1].X / markers
	for _, p := range all {
		if p.X >= (float64(len(kept))+offset)*gap {
			kept = append(kept, p)
		}
	}
	series[1].Points = kept
	return series
}

func prediction(points []chart.Point) chart.Series {
	slices.SortFunc(points, byX)
	return chart.Series{Label: "predicted", Color: grey, Line: chart.Dashed, Points: points}
}

// sourceKey explains the markers and the lines of the panels, as far as they have them.
func sourceKey(panels []chart.Panel) []chart.Series {
	var simulated, hollow, exact bool
	for _, p := range panels {
		for _, s := range where(p.Series, func(s *chart.Series) bool { return hasValues(*s) }) {
			simulated = simulated || s.Marker != chart.NoMarker
			exact = exact || s.Line == chart.Solid
			hollow = hollow || slices.ContainsFunc(s.Points, func(p chart.Point) bool { return p.Hollow })
		}
	}
	var key []chart.Series
	if simulated {
		key = append(key, chart.Series{Label: "simulated (95% bars)", Color: grey, Marker: chart.Circle})
	}
	if hollow {
		key = append(key, chart.Series{Label: "too noisy to fit", Color: grey, Marker: chart.Circle, Points: []chart.Point{{Hollow: true}}})
	}
	if exact {
		key = append(key, chart.Series{Label: "exact", Color: grey, Line: chart.Solid})
	}
	return key
}

func keyed(panels []chart.Panel) chart.Figure {
	return chart.Figure{Panels: panels, Key: sourceKey(panels)}
}

func allBinary(values []float64) bool {
	return !slices.ContainsFunc(values, func(x float64) bool {
		fraction, _ := math.Frexp(x)
		return fraction != 0.5
	})
}

func (v *variant) stepsizeAxis() chart.Axis {
	return chart.Axis{Label: "stepsize α", Log: true, Binary: allBinary(v.alphas)}
}

var timeAxis = chart.Axis{Label: "time t = α × step"}

// valueAxis is logarithmic where the series are positive and span a wide range.
func valueAxis(label string, series []chart.Series) chart.Axis {
	low, high := math.Inf(1), 0.0
	for _, s := range series {
		for _, p := range where(s.Points, func(p *chart.Point) bool { return !math.IsNaN(p.Y) }) {
			low, high = min(low, p.Y), max(high, p.Y)
		}
	}
	return chart.Axis{Label: label, Log: low > 0 && high > 20*low}
}

func stepsizeLabel(alpha float64) string {
	if k, ok := binaryExponent(alpha); ok {
		return "α = " + chart.Power(2, k)
	}
	return "α = " + short(alpha)
}
