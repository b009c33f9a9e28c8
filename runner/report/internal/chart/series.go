package chart

import (
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

var (
	ink       = color.Gray{Y: 0x22}
	gridColor = color.Gray{Y: 0xe8}
)

// drawSeries draws the broken lines over the others, so that no curve hides a prediction, and the markers over both.
func (p *plot) drawSeries() {
	if p.Panel.X.Names != nil {
		p.Series = sideBySide(p.Series)
	}
	for _, broken := range []bool{false, true} {
		for _, s := range slices.Backward(p.Series) {
			if s.Line.isBroken() == broken {
				p.drawLine(s)
			}
		}
	}
	for _, drawPart := range []func(Series){p.drawBars, p.drawMarkers} {
		for _, s := range slices.Backward(p.Series) {
			drawPart(s)
		}
	}
}

// sideBySide moves the series of each label a little along an axis of categories, so that none hides another.
func sideBySide(all []Series) []Series {
	const width = 0.5 // of a category
	var labels []string
	for _, s := range all {
		if !s.Line.isBroken() && !slices.Contains(labels, s.Label) {
			labels = append(labels, s.Label)
		}
	}
	all = slices.Clone(all)
	for i, s := range all {
		if place := slices.Index(labels, s.Label); place >= 0 {
			all[i].Points = slices.Clone(s.Points)
			for j := range s.Points {
				all[i].Points[j].X += width * ((float64(place)+0.5)/float64(len(labels)) - 0.5)
			}
		}
	}
	return all
}

// farAway bounds, in points, how far off its panel a value is put, so that clipping a line to it cannot overflow.
const farAway = 1e6

func (p *plot) at(point Point) vg.Point {
	x, y := p.x(p.Panel.X.scale(point.X)), p.y(p.Panel.Y.scale(point.Y))
	return vg.Point{X: x, Y: min(max(y, -farAway), farAway)}
}

// ends returns those of a point's interval. One that leaves the axis, or reaches 0 on a log axis, runs to the edge.
func (p *plot) ends(point Point) (low, high vg.Point) {
	end := func(value float64) vg.Point {
		if p.Panel.Y.Log {
			value = max(value, smallest)
		}
		at := p.at(Point{X: point.X, Y: value})
		at.Y = min(max(at.Y, p.Min.Y), p.Max.Y)
		return at
	}
	if point.HasBar() {
		return end(point.Low), end(point.High)
	}
	return end(point.Y), end(point.Y)
}

// stretches splits a series where a point has no place.
func (p *plot) stretches(s Series) [][]Point {
	var all [][]Point
	start := 0
	for i := range len(s.Points) + 1 {
		if i < len(s.Points) && p.places(s.Points[i]) {
			continue
		}
		if start < i {
			all = append(all, s.Points[start:i])
		}
		start = i + 1
	}
	return all
}

// widened turns a point on its own into a short dash.
func widened(points []vg.Point) []vg.Point {
	if len(points) > 1 {
		return points
	}
	half := vg.Point{X: 6}
	return []vg.Point{points[0].Sub(half), points[0].Add(half)}
}

func (p *plot) drawLine(s Series) {
	if s.Line == NoLine {
		return
	}
	for _, stretch := range p.stretches(s) {
		points := make([]vg.Point, len(stretch))
		for i, point := range stretch {
			points[i] = p.at(point)
		}
		if len(points) == 1 && s.Marker != NoMarker {
			continue
		}
		lines, style := p.ClipLinesXY(widened(points)), s.lineStyle()
		if s.Line.isBroken() { // a white edge sets it off from a curve under it
			p.StrokeLines(draw.LineStyle{Color: color.White, Width: style.Width + 0.6, Dashes: style.Dashes}, lines...)
		}
		p.StrokeLines(style, lines...)
	}
}

// marked returns the points of a series that have a marker within the panel.
func (p *plot) marked(s Series) []Point {
	return slices.DeleteFunc(slices.Clone(s.Points), func(point Point) bool {
		return s.Marker == NoMarker || !p.places(point) || !p.Contains(p.at(point))
	})
}

// drawBars ends each error bar in a cap, which still shows where another bar lies over it.
func (p *plot) drawBars(s Series) {
	const halfCap = 1.6
	style := draw.LineStyle{Color: s.Color, Width: 0.6}
	for _, point := range p.marked(s) {
		low, high := p.ends(point)
		if high.Y-low.Y <= 2*markerRadius {
			continue
		}
		p.StrokeLine2(style, low.X, low.Y, high.X, high.Y)
		for _, end := range []vg.Point{low, high} {
			if p.Min.Y < end.Y && end.Y < p.Max.Y {
				p.StrokeLine2(style, end.X-halfCap, end.Y, end.X+halfCap, end.Y)
			}
		}
	}
}

func (p *plot) drawMarkers(s Series) {
	for _, point := range p.marked(s) {
		s.drawMarker(p.Canvas, p.at(point), point.Hollow)
	}
}

func (s Series) lineStyle() draw.LineStyle {
	style := draw.LineStyle{Color: s.Color, Width: 1}
	switch s.Line {
	case Thin:
		style.Width = 0.7
	case Hair:
		style.Width = 0.4
	case Dashed:
		style.Dashes = []vg.Length{4, 2.2}
	case Dotted:
		style.Dashes = []vg.Length{1, 1.8}
	case DashDotted:
		style.Dashes = []vg.Length{5, 1.8, 1, 1.8}
	case NoLine, Solid:
	}
	return style
}

// Each marker is a polygon or a star, scaled so that a circle hides none of the others. It is turned by a
// fraction of the angle between its corners, and every second corner is drawn in by its notch.
var shapes = [...]struct {
	corners            int
	turn, scale, notch float64
}{
	Circle: {12, 0, 0.9, 0}, Square: {4, 0.5, 1.4, 0}, Triangle: {3, 0, 1.35, 0}, Diamond: {4, 0, 1.4, 0},
	Wedge: {3, 0.5, 1.35, 0}, Pentagon: {5, 0, 1.15, 0}, Star: {10, 0, 1.55, 0.55}, Cross: {8, 1, 1.6, 0.62},
	LeftArrow: {3, 0.25, 1.35, 0}, Plus: {8, 0, 1.6, 0.62}, RightArrow: {3, 0.75, 1.35, 0},
}

const smallMarker = 0.68 // of the usual size

func (s Series) drawMarker(c draw.Canvas, middle vg.Point, hollow bool) {
	shape := shapes[s.Marker]
	if s.Small {
		shape.scale *= smallMarker
	}
	corners := make([]vg.Point, shape.corners)
	for i := range corners {
		sin, cos := math.Sincos(2 * math.Pi * (float64(i) + shape.turn) / float64(shape.corners))
		reach := markerRadius * vg.Length(shape.scale*(1-shape.notch*float64(i%2)))
		corners[i] = middle.Add(vg.Point{X: vg.Length(sin), Y: vg.Length(cos)}.Scale(reach))
	}
	if !hollow {
		c.FillPolygon(s.Color, corners)
		return
	}
	c.FillPolygon(color.White, corners)
	c.StrokeLines(draw.LineStyle{Color: s.Color, Width: 0.6}, append(corners, corners[0], corners[1]))
}
