package chart

import (
	"math"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

const (
	tickLength vg.Length = 3
	textGap    vg.Length = 2
	// slant turns the labels of ticks that would touch.
	slant = math.Pi / 5
)

// About what a cell gives up to margins, labels and ticks, and the length of axis that one tick needs.
var (
	axesRoom    = vg.Point{X: 50, Y: 55}
	tickSpacing = vg.Point{X: 35, Y: 27}
)

// frame is a panel with its ranges, its ticks and, once laid out, the place of its data.
type frame struct {
	draw.Canvas
	Panel
	xSpan, ySpan   span
	xTicks, yTicks []tick
	slanted        bool
}

// borders is the room that a frame needs around its data.
type borders struct{ left, right, bottom, top vg.Length }

func newFrame(p Panel, cell vg.Point) *frame {
	f := &frame{Panel: p}
	f.xSpan, f.ySpan = p.spans()
	area := cell.Sub(axesRoom)
	f.xTicks = p.X.ticks(f.xSpan, int(area.X/tickSpacing.X)+1)
	f.yTicks = p.Y.ticks(f.ySpan, int(area.Y/tickSpacing.Y)+1)
	return f
}

func lineHeight(size vg.Length) vg.Length { return (ascent + descent) * size }

func widest(ticks []tick) (width vg.Length) {
	for _, t := range ticks {
		width = max(width, textWidth(t.label, tickSize))
	}
	return width
}

// ifSet returns the room for a line of text, which is none if it is empty.
func ifSet(text string, size vg.Length) vg.Length {
	if text == "" {
		return 0
	}
	return lineHeight(size) + textGap
}

// borders returns the room that the frame needs if its data are at least so wide.
func (f *frame) borders(width vg.Length) borders {
	b := borders{
		left:   ifSet(f.Panel.Y.Label, textSize) + widest(f.yTicks) + textGap + tickLength,
		bottom: ifSet(f.Panel.X.Label, textSize) + f.tickDepth() + tickLength,
		top:    max(ifSet(f.Title, titleSize), lineHeight(tickSize)/2),
	}
	// The outermost labels may reach past the ends of the axis.
	for _, t := range f.xTicks {
		at, reach := width*f.xSpan.share(t.at), textWidth(t.label, tickSize)
		if f.slanted {
			b.left = max(b.left, reach*vg.Length(math.Cos(slant))+lineHeight(tickSize)/2-at)
		} else {
			b.left, b.right = max(b.left, reach/2-at), max(b.right, at+reach/2-width)
		}
	}
	return b
}

// tickDepth is the height of the labels under the horizontal axis.
func (f *frame) tickDepth() vg.Length {
	if f.slanted {
		return widest(f.xTicks)*vg.Length(math.Sin(slant)) + lineHeight(tickSize)
	}
	return lineHeight(tickSize)
}

// crowded reports whether upright labels would touch, on a horizontal axis of the given width.
func (f *frame) crowded(width vg.Length) bool {
	for i := 1; i < len(f.xTicks); i++ {
		a, b := f.xTicks[i-1], f.xTicks[i]
		if (textWidth(a.label, tickSize)+textWidth(b.label, tickSize))/2+textGap > width*(f.xSpan.share(b.at)-f.xSpan.share(a.at)) {
			return true
		}
	}
	return false
}

// thinTicks drops slanted labels until those that remain have room.
func (f *frame) thinTicks(width vg.Length) {
	var kept []tick
	for _, t := range f.xTicks {
		if len(kept) == 0 || width*(f.xSpan.share(t.at)-f.xSpan.share(kept[len(kept)-1].at))*vg.Length(math.Sin(slant)) >= tickSize {
			kept = append(kept, t)
		}
	}
	f.xTicks = kept
}

// layOut places the panels from the top left, with the data of a row or a column in line,
// and returns their height. Coordinates are from the figure's top left corner, so y is negative.
func (f Figure) layOut() (frames []*frame, height vg.Length) {
	columns, cell := f.grid()
	inner := cell.X - 2*margin
	sides := make([]borders, columns)
	for i, p := range f.Panels {
		fr := newFrame(p, cell)
		b := fr.borders(inner / 2)
		fr.slanted = fr.crowded(inner - b.left - b.right)
		b = fr.borders(inner / 2)
		side := &sides[i%columns]
		side.left, side.right = max(side.left, b.left), max(side.right, b.right)
		frames = append(frames, fr)
	}
	for start := 0; start < len(frames); start += columns {
		row := frames[start:min(start+columns, len(frames))]
		var top, bottom vg.Length
		for i, fr := range row {
			fr.Min.X, fr.Max.X = vg.Length(i)*cell.X+margin+sides[i].left, vg.Length(i+1)*cell.X-margin-sides[i].right
			if fr.slanted {
				fr.thinTicks(fr.Size().X)
			} else {
				fr.dropCrowdedTicks()
			}
			b := fr.borders(fr.Size().X)
			top, bottom = max(top, b.top), max(bottom, b.bottom)
		}
		for _, fr := range row {
			fr.Max.Y = -height - margin - top
			fr.Min.Y = fr.Max.Y - (cell.Y - axesRoom.Y)
		}
		height += top + cell.Y - axesRoom.Y + bottom + 2*margin
	}
	return frames, height
}

// dropCrowdedTicks is for a frame that its column's borders have left narrower than it allowed for.
func (f *frame) dropCrowdedTicks() {
	for f.crowded(f.Size().X) {
		var kept []tick
		for i := 0; i < len(f.xTicks); i += 2 {
			kept = append(kept, f.xTicks[i])
		}
		f.xTicks = kept
	}
}

func (f *frame) x(scaled float64) vg.Length { return f.Min.X + f.Size().X*f.xSpan.share(scaled) }
func (f *frame) y(scaled float64) vg.Length { return f.Min.Y + f.Size().Y*f.ySpan.share(scaled) }

// drawAxes draws the grid and the axes, and returns the frame's text.
func (f *frame) drawAxes() []label {
	grid, axis := draw.LineStyle{Color: gridColor, Width: 0.5}, draw.LineStyle{Color: ink, Width: 0.5}
	var labels []label
	for _, t := range f.xTicks {
		x := f.x(t.at)
		f.StrokeLine2(grid, x, f.Min.Y, x, f.Max.Y)
		f.StrokeLine2(axis, x, f.Min.Y, x, f.Min.Y-tickLength)
		l := newLabel(t.label, tickSize, vg.Point{X: x, Y: f.Min.Y - tickLength}, centre, hanging)
		if f.slanted {
			l = newLabel(t.label, tickSize, l.anchor.Sub(vg.Point{Y: lineHeight(tickSize) / 2}), flushRight, centre)
			l.rotation = slant
		}
		labels = append(labels, l)
	}
	for _, t := range f.yTicks {
		y := f.y(t.at)
		f.StrokeLine2(grid, f.Min.X, y, f.Max.X, y)
		f.StrokeLine2(axis, f.Min.X, y, f.Min.X-tickLength, y)
		labels = append(labels, newLabel(t.label, tickSize, vg.Point{X: f.Min.X - tickLength - textGap, Y: y}, flushRight, centre))
	}
	f.StrokeLines(axis, []vg.Point{{X: f.Min.X, Y: f.Max.Y}, f.Min, {X: f.Max.X, Y: f.Min.Y}})

	fitted := func(text string, size, room vg.Length, at vg.Point, vertical alignment) label {
		text, size = fit(text, size, room+2*(margin-1))
		return newLabel(text, size, at, centre, vertical)
	}
	middle := f.Center()
	below := vg.Point{X: middle.X, Y: f.Min.Y - tickLength - f.tickDepth() - textGap}
	beside := vg.Point{X: f.Min.X - tickLength - widest(f.yTicks) - 2*textGap, Y: middle.Y}
	yLabel := fitted(f.Panel.Y.Label, textSize, f.Size().Y, beside, standing)
	yLabel.rotation = math.Pi / 2
	return append(labels, yLabel, fitted(f.Panel.X.Label, textSize, f.Size().X, below, hanging),
		fitted(f.Title, titleSize, f.Size().X, vg.Point{X: middle.X, Y: f.Max.Y + textGap}, standing))
}
