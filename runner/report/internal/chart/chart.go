// Package chart draws a grid of panels with one legend, as SVG and PDF, on
// gonum/plot's canvases. It takes any data: what an axis cannot show is left out.
//
// Text is one line of light mathematics. Unicode's superscripts and subscripts,
// and the forms ^{…} and _{…}, are set small, above or below the line. Lower-case
// Greek letters, and Latin letters that stand alone, are set in italics.
//
// Begin with the types in chart.go, and then render.go. axis.go finds an axis's range and ticks.go its ticks;
// layout.go places the panels; series.go and legend.go draw; text.go, label.go and glyph.go set the text.
package chart

import (
	"image/color"
	"slices"

	"gonum.org/v1/plot/vg"
)

// Figure is a grid of panels over one legend.
type Figure struct {
	// Name is that of its files, and Caption is for the page. Neither is drawn.
	Name, Caption string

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
	// Floor and Ceiling, where positive, bound a vertical axis. Lines leave the panel there.
	Floor, Ceiling float64
}

// Series is a set of points in one style. Those that share a Label share an
// entry in the legend, and one without a Label has none.
type Series struct {
	Label  string
	Color  color.Color
	Line   Line
	Marker Marker
	// Small shrinks the markers, for those that only tell one line from another.
	Small bool
	// Band joins the points' intervals into a tinted area, in place of error bars.
	Band bool
	// Guide keeps the series from widening the axes.
	Guide  bool
	Points []Point
}

// Point is a value with its interval. A Y of NaN breaks the line.
type Point struct {
	X, Y float64
	// Low and High are the ends of its error bar.
	Low, High float64
	Hollow    bool
}

// HasBar reports whether the point has an interval.
func (p Point) HasBar() bool { return p.Low < p.High }

// Line is a way to join points.
type Line int

// The lines.
const (
	NoLine Line = iota
	Solid
	Thin
	Hair // for many lines in one panel
	Dashed
	Dotted
	DashDotted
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
	Star
	Cross
	LeftArrow
	Plus
	RightArrow
	Markers = int(RightArrow)
)

// The sizes are in points. A figure is as wide as a two-column paper's text, or a
// little wider than one of its columns, so its text can be read as it stands.
const (
	fullWidth    vg.Length = 486
	columnWidth  vg.Length = 288
	textSize     vg.Length = 8.5
	titleSize    vg.Length = 9.5
	tickSize     vg.Length = 7.5
	smallestText vg.Length = 6.5
	margin       vg.Length = 5
	legendRow    vg.Length = 12.5
	legendSwatch vg.Length = 18
	markerRadius vg.Length = 2.1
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

// Width returns the figure's width in points.
func (f Figure) Width() float64 {
	columns, cell := f.grid()
	return float64(columns) * cell.X.Points()
}

// grid returns the number of columns and the size of each panel's cell.
func (f Figure) grid() (columns int, cell vg.Point) {
	switch len(f.Panels) {
	case 0, 1:
		return 1, vg.Point{X: columnWidth, Y: 200}
	case 2, 4:
		return 2, vg.Point{X: fullWidth / 2, Y: 175}
	}
	return 3, vg.Point{X: fullWidth / 3, Y: 150}
}
