// Package chart draws grids of panels with one legend, as SVG and PDF, on
// gonum/plot. It takes any data: what an axis cannot show is left out.
package chart

import (
	"image/color"
	"slices"

	"gonum.org/v1/plot/vg"
)

// Figure is a grid of panels under one legend.
type Figure struct {
	Panels []Panel
	// Key explains styles rather than series, and follows the series in the legend.
	Key []Series
}

// Panel is one pair of axes. Its first series lies on top.
type Panel struct {
	Title  string
	X, Y   Axis
	Series []Series
}

// Axis finds its own range from the data.
type Axis struct {
	Label string
	Log   bool
	// Binary puts a log axis's ticks at powers of two.
	Binary bool
	// Names makes the axis categorical, with Names[i] at i.
	Names []string
	// Include lists values that the range must cover.
	Include []float64
}

// Series is a set of points in one style. Those that share a Label share an
// entry in the legend, and one without a Label has none.
type Series struct {
	Label  string
	Color  color.Color
	Line   Line
	Marker Marker
	// Guide keeps the series from widening the axes.
	Guide  bool
	Points []Point
}

// Point is a value with its interval. A Y of NaN breaks the line.
type Point struct {
	X, Y float64
	// Low < High draws an error bar.
	Low, High float64
	Hollow    bool
}

// Line is a way to join points.
type Line int

// The lines.
const (
	NoLine Line = iota
	Solid
	Thin
	Dashed
	Dotted
)

// Marker is the shape of a point.
type Marker int

// The markers, of which there are Markers.
const (
	NoMarker Marker = iota
	Circle
	Square
	Triangle
	Diamond
	Wedge
	Pentagon
	Markers = int(Pentagon)
)

// The sizes are in points. A full-width figure fits a page's text block at a
// scale of about three quarters.
const (
	textSize     vg.Length = 9.5
	titleSize    vg.Length = 10.5
	tickSize     vg.Length = 8.5
	margin       vg.Length = 6
	legendRow    vg.Length = 14
	legendSwatch vg.Length = 20
)

// Drawable returns f without the panels that would be blank.
func (f Figure) Drawable() Figure {
	f.Panels = slices.DeleteFunc(slices.Clone(f.Panels), func(p Panel) bool {
		return !slices.ContainsFunc(p.Series, func(s Series) bool { return !s.Guide && p.shows(s) })
	})
	return f
}

// shows reports whether any point of s has a place on p's axes.
func (p Panel) shows(s Series) bool { return slices.ContainsFunc(s.Points, p.places) }

func (p Panel) places(point Point) bool { return p.X.places(point.X) && p.Y.places(point.Y) }

// grid returns the number of columns and the size of each panel.
func (f Figure) grid() (columns int, size vg.Point) {
	switch len(f.Panels) {
	case 0, 1:
		return 1, vg.Point{X: 440, Y: 270}
	case 2, 4:
		return 2, vg.Point{X: 300, Y: 205}
	}
	return 3, vg.Point{X: 210, Y: 180}
}
