package chart

import (
	"math"
	"slices"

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

// A plot is a panel with its ranges, its ticks and, once laid out, the place of its data.
type plot struct {
	draw.Canvas
	Panel
	xExtent, yExtent extent
	xTicks, yTicks   []tick
	slanted          bool
}

// borders is the room that a plot needs around its data.
type borders struct{ left, right, bottom, top vg.Length }

func newPlot(panel Panel, cell vg.Point) *plot {
	p := &plot{Panel: panel}
	p.xExtent, p.yExtent = panel.extents()
	area := cell.Sub(axesRoom)
	p.xTicks = panel.X.ticks(p.xExtent, int(area.X/tickSpacing.X)+1)
	p.yTicks = panel.Y.ticks(p.yExtent, int(area.Y/tickSpacing.Y)+1)
	return p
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

// borders returns the room that the plot needs if its data are at least so wide.
func (p *plot) borders(width vg.Length) borders {
	b := borders{
		left:   ifSet(p.Panel.Y.Label, textSize) + widest(p.yTicks) + textGap + tickLength,
		bottom: ifSet(p.Panel.X.Label, textSize) + p.tickDepth() + tickLength,
		top:    max(ifSet(p.Title, titleSize), lineHeight(tickSize)/2),
	}
	// The outermost labels may reach past the ends of the axis.
	for _, t := range p.xTicks {
		at, reach := width*p.xExtent.share(t.at), textWidth(t.label, tickSize)
		if p.slanted {
			b.left = max(b.left, reach*vg.Length(math.Cos(slant))+lineHeight(tickSize)/2-at)
		} else {
			b.left, b.right = max(b.left, reach/2-at), max(b.right, at+reach/2-width)
		}
	}
	return b
}

// tickDepth is the height of the labels under the horizontal axis.
func (p *plot) tickDepth() vg.Length {
	if p.slanted {
		return widest(p.xTicks)*vg.Length(math.Sin(slant)) + lineHeight(tickSize)
	}
	return lineHeight(tickSize)
}

// distance returns that between two ticks, on a horizontal axis of the given width.
func (p *plot) distance(a, b tick, width vg.Length) vg.Length {
	return width * (p.xExtent.share(b.at) - p.xExtent.share(a.at))
}

// crowded reports whether upright labels would touch, on a horizontal axis of the given width.
func (p *plot) crowded(width vg.Length) bool {
	for i := 1; i < len(p.xTicks); i++ {
		a, b := p.xTicks[i-1], p.xTicks[i]
		needed := (textWidth(a.label, tickSize)+textWidth(b.label, tickSize))/2 + textGap
		if needed > p.distance(a, b, width) {
			return true
		}
	}
	return false
}

// thinTicks drops slanted labels until those that remain have room.
func (p *plot) thinTicks(width vg.Length) {
	var kept []tick
	for _, t := range p.xTicks {
		if len(kept) == 0 || p.distance(kept[len(kept)-1], t, width)*vg.Length(math.Sin(slant)) >= tickSize {
			kept = append(kept, t)
		}
	}
	p.xTicks = kept
}

// layOut places the panels from the top left, with the data of a row or a column in line,
// and returns their height. Coordinates are from the figure's top left corner, so y is negative.
func (f Figure) layOut() (plots []*plot, height vg.Length) {
	columns, cell := f.grid()
	inner := cell.X - 2*margin
	sides := make([]borders, columns)
	for i, p := range f.Panels {
		pl := newPlot(p, cell)
		b := pl.borders(inner / 2)
		pl.slanted = pl.crowded(inner - b.left - b.right)
		b = pl.borders(inner / 2)
		side := &sides[i%columns]
		side.left, side.right = max(side.left, b.left), max(side.right, b.right)
		plots = append(plots, pl)
	}
	for row := range slices.Chunk(plots, columns) {
		var top, bottom vg.Length
		for i, pl := range row {
			pl.Min.X = vg.Length(i)*cell.X + margin + sides[i].left
			pl.Max.X = vg.Length(i+1)*cell.X - margin - sides[i].right
			if pl.slanted {
				pl.thinTicks(pl.Size().X)
			} else {
				pl.dropCrowdedTicks()
			}
			b := pl.borders(pl.Size().X)
			top, bottom = max(top, b.top), max(bottom, b.bottom)
		}
		for _, pl := range row {
			pl.Max.Y = -height - margin - top
			pl.Min.Y = pl.Max.Y - (cell.Y - axesRoom.Y)
		}
		height += top + cell.Y - axesRoom.Y + bottom + 2*margin
	}
	return plots, height
}

// dropCrowdedTicks is for a plot that its column's borders have left narrower than it allowed for.
func (p *plot) dropCrowdedTicks() {
	for p.crowded(p.Size().X) {
		var kept []tick
		for i := 0; i < len(p.xTicks); i += 2 {
			kept = append(kept, p.xTicks[i])
		}
		p.xTicks = kept
	}
}

func (p *plot) x(scaled float64) vg.Length { return p.Min.X + p.Size().X*p.xExtent.share(scaled) }
func (p *plot) y(scaled float64) vg.Length { return p.Min.Y + p.Size().Y*p.yExtent.share(scaled) }

// drawAxes draws the grid and the axes, and returns the plot's text.
func (p *plot) drawAxes() []label {
	grid, axis := draw.LineStyle{Color: gridColor, Width: 0.5}, draw.LineStyle{Color: ink, Width: 0.5}
	var labels []label
	for _, t := range p.xTicks {
		x := p.x(t.at)
		p.StrokeLine2(grid, x, p.Min.Y, x, p.Max.Y)
		p.StrokeLine2(axis, x, p.Min.Y, x, p.Min.Y-tickLength)
		l := newLabel(t.label, tickSize, vg.Point{X: x, Y: p.Min.Y - tickLength}, centre, hanging)
		if p.slanted {
			l = newLabel(t.label, tickSize, l.anchor.Sub(vg.Point{Y: lineHeight(tickSize) / 2}), flushRight, centre)
			l.rotation = slant
		}
		labels = append(labels, l)
	}
	for _, t := range p.yTicks {
		y := p.y(t.at)
		p.StrokeLine2(grid, p.Min.X, y, p.Max.X, y)
		p.StrokeLine2(axis, p.Min.X, y, p.Min.X-tickLength, y)
		end := vg.Point{X: p.Min.X - tickLength - textGap, Y: y}
		labels = append(labels, newLabel(t.label, tickSize, end, flushRight, centre))
	}
	p.StrokeLines(axis, []vg.Point{{X: p.Min.X, Y: p.Max.Y}, p.Min, {X: p.Max.X, Y: p.Min.Y}})
	return append(labels, p.headings()...)
}

// headings returns the labels of the two axes, and the title.
func (p *plot) headings() []label {
	fitted := func(text string, size, room vg.Length, at vg.Point, vertical alignment) label {
		text, size = fit(text, size, room+2*(margin-1))
		return newLabel(text, size, at, centre, vertical)
	}
	middle := p.Center()
	above := vg.Point{X: middle.X, Y: p.Max.Y + textGap}
	below := vg.Point{X: middle.X, Y: p.Min.Y - tickLength - p.tickDepth() - textGap}
	beside := vg.Point{X: p.Min.X - tickLength - widest(p.yTicks) - 2*textGap, Y: middle.Y}
	yLabel := fitted(p.Panel.Y.Label, textSize, p.Size().Y, beside, standing)
	yLabel.rotation = math.Pi / 2
	xLabel := fitted(p.Panel.X.Label, textSize, p.Size().X, below, hanging)
	title := fitted(p.Title, titleSize, p.Size().X, above, standing)
	return []label{yLabel, xLabel, title}
}
