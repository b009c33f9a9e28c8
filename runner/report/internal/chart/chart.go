// Package chart draws a grid of panels with one legend, as SVG and PDF, on gonum/plot's canvases,
// and lists its numbers as CSV. It takes any data: what an axis cannot show is left out.
//
// Text is one line of light mathematics. Unicode's superscripts and subscripts,
// and the forms ^{…} and _{…}, are set small, above or below the line. Lower-case
// Greek letters, and Latin letters that stand alone, are set in italics.
//
// Begin with the types in chart.go, and then render.go. axis.go finds an axis's range and ticks.go its ticks;
// layout.go places the panels; series.go and legend.go draw; text.go, label.go and glyph.go set the text.
// coincide.go finds the curves that hide one another, and table.go writes the CSV.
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
	// Notes are sentences under the legend. To them it adds its own, on curves that coincide.
	Notes []string
	// Inches is the figure's width, or 0 to leave that to the number of panels.
	Inches float64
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
	// Guide keeps the series from widening the axes.
	Guide  bool
	Points []Point

	// The rest is for the CSV. Part follows the label there, as "exact" does. A series that Repeats the numbers of
	// another is left out. AllPoints, if not nil, are those of a curve of which Points marks only a few.
	Part      string
	Repeats   bool
	AllPoints []Point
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

// isBroken holds of the lines that stand for a theory.
func (l Line) isBroken() bool { return l >= Dashed }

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
	const narrowestCell = 150
	width := fullWidth
	switch len(f.Panels) {
	case 0, 1:
		columns, width = 1, columnWidth
	case 2, 4:
		columns = 2
	default:
		columns = 3
	}
	if f.Inches > 0 {
		width = vg.Length(f.Inches) * vg.Inch
		columns = max(1, min(columns, int(width/narrowestCell)))
	}
	cell.X = width / vg.Length(columns)
	cell.Y = 85 + 0.4*cell.X // which leaves the data wider than high
	return columns, cell
}
