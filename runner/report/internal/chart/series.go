package chart

import (
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

var (
	ink       = color.Gray{Y: 0x22}
	gridColor = color.Gray{Y: 0xe8}
)

// layer is the plot.Plotter of a panel's grid lines and series.
type layer struct{ Panel }

func (l layer) Plot(c draw.Canvas, p *plot.Plot) {
	x, y := p.Transforms(&c)
	grid := draw.LineStyle{Color: gridColor, Width: 0.5}
	for _, tick := range p.X.Tick.Marker.Ticks(p.X.Min, p.X.Max) {
		c.StrokeLine2(grid, x(tick.Value), c.Min.Y, x(tick.Value), c.Max.Y)
	}
	for _, tick := range p.Y.Tick.Marker.Ticks(p.Y.Min, p.Y.Max) {
		c.StrokeLine2(grid, c.Min.X, y(tick.Value), c.Max.X, y(tick.Value))
	}
	at := func(point Point) vg.Point { return vg.Point{X: x(l.X.scale(point.X)), Y: y(l.Y.scale(point.Y))} }
	// A bar that leaves the axis, or reaches 0 on a log axis, runs to the edge.
	barEnd := func(v float64) vg.Length {
		if l.Y.Log {
			v = max(v, smallest)
		}
		return y(min(max(l.Y.scale(v), p.Y.Min), p.Y.Max))
	}
	for _, s := range slices.Backward(l.Series) {
		if s.Line != NoLine {
			c.StrokeLines(s.lineStyle(), c.ClipLinesXY(l.stretches(s, at)...)...)
		}
	}
	for _, s := range slices.Backward(l.Series) {
		for _, point := range s.Points {
			if s.Marker == NoMarker || !l.places(point) {
				continue
			}
			centre := at(point)
			if low, high := barEnd(point.Low), barEnd(point.High); point.Low < point.High && high-low > markerRadius {
				c.StrokeLine2(draw.LineStyle{Color: s.Color, Width: 0.8}, centre.X, low, centre.X, high)
			}
			s.drawMarker(c, centre, point.Hollow)
		}
	}
}

// stretches splits a series where a point has no place. A point left on its own
// becomes a short dash, unless a marker shows it.
func (l layer) stretches(s Series, at func(Point) vg.Point) [][]vg.Point {
	var all [][]vg.Point
	joined := false
	for _, point := range s.Points {
		if joined && l.places(point) {
			all[len(all)-1] = append(all[len(all)-1], at(point))
		} else if joined = l.places(point); joined {
			all = append(all, []vg.Point{at(point)})
		}
	}
	for i, points := range all {
		if half := (vg.Point{X: 7}); len(points) == 1 && s.Marker == NoMarker {
			all[i] = []vg.Point{points[0].Sub(half), points[0].Add(half)}
		}
	}
	return all
}

func (s Series) lineStyle() draw.LineStyle {
	style := draw.LineStyle{Color: s.Color, Width: 1.1}
	switch s.Line {
	case Thin:
		style.Width = 0.45
	case Dashed:
		style.Dashes = []vg.Length{4.5, 2.5}
	case Dotted:
		style.Dashes = []vg.Length{1.1, 2}
	case NoLine, Solid:
	}
	return style
}

const markerRadius vg.Length = 2.3

// Each marker is a regular polygon, scaled so that all look equally large.
var polygons = [...]struct {
	corners     int
	turn, scale float64
}{
	Circle: {12, 0, 1}, Square: {4, 0.5, 1.2}, Triangle: {3, 0, 1.35},
	Diamond: {4, 0, 1.3}, Wedge: {3, 0.5, 1.35}, Pentagon: {5, 0, 1.15},
}

func (s Series) drawMarker(c draw.Canvas, centre vg.Point, hollow bool) {
	shape := polygons[s.Marker]
	corners := make([]vg.Point, shape.corners)
	for i := range corners {
		sin, cos := math.Sincos(2 * math.Pi * (float64(i) + shape.turn) / float64(shape.corners))
		corners[i] = centre.Add(vg.Point{X: vg.Length(sin * shape.scale), Y: vg.Length(cos * shape.scale)}.Scale(markerRadius))
	}
	if !hollow {
		c.FillPolygon(s.Color, corners)
		return
	}
	c.FillPolygon(color.White, corners)
	c.StrokeLines(draw.LineStyle{Color: s.Color, Width: 0.7}, append(corners, corners[0], corners[1]))
}
