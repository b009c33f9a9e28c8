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

// drawSeries draws the bands under the lines, and the lines under the markers.
func (p *plot) drawSeries() {
	for _, drawPart := range []func(Series){p.drawBand, p.drawLine, p.drawMarkers} {
		for _, s := range slices.Backward(p.Series) {
			drawPart(s)
		}
	}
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
		if len(points) > 1 || s.Marker == NoMarker {
			p.StrokeLines(s.lineStyle(), p.ClipLinesXY(widened(points))...)
		}
	}
}

func (p *plot) drawBand(s Series) {
	if !s.Band {
		return
	}
	for _, stretch := range p.stretches(s) {
		lows, highs := make([]vg.Point, len(stretch)), make([]vg.Point, len(stretch))
		for i, point := range stretch {
			lows[i], highs[i] = p.ends(point)
		}
		highs = widened(highs)
		slices.Reverse(highs)
		p.FillPolygon(tint(s.Color), append(widened(lows), highs...))
	}
}

func (p *plot) drawMarkers(s Series) {
	if s.Marker == NoMarker {
		return
	}
	for _, point := range s.Points {
		if !p.places(point) || !p.Contains(p.at(point)) {
			continue
		}
		if low, high := p.ends(point); !s.Band && high.Y-low.Y > markerRadius {
			p.StrokeLine2(draw.LineStyle{Color: s.Color, Width: 0.7}, low.X, low.Y, high.X, high.Y)
		}
		s.drawMarker(p.Canvas, p.at(point), point.Hollow)
	}
}

// tint mixes a colour with white. It is opaque, since many journals refuse transparency.
func tint(c color.Color) color.Color {
	r, g, b, _ := c.RGBA()
	light := func(channel uint32) uint8 { return uint8(0xff - (0xff-channel>>8)/4) }
	return color.RGBA{R: light(r), G: light(g), B: light(b), A: 0xff}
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
