package chart

import (
	"bytes"
	"image/color"
	"math"
	"regexp"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgpdf"
	"gonum.org/v1/plot/vg/vgsvg"
)

// SVG returns the figure as one svg element, which is a file as it stands and
// can also go inside a page.
func (f Figure) SVG() ([]byte, error) {
	size := f.size()
	canvas := vgsvg.New(size.X, size.Y)
	f.draw(canvas)
	var b bytes.Buffer
	if _, err := canvas.WriteTo(&b); err != nil {
		return nil, err
	}
	// The font is named once, with stand-ins of the same metrics.
	_, svg, _ := bytes.Cut(b.Bytes(), []byte("<svg "))
	svg = bytes.ReplaceAll(svg, []byte(`style="font-family:Liberation Sans;font-variant:normal;font-weight:normal;font-style:normal;`), []byte(`style="`))
	return append([]byte(`<svg font-family="'Liberation Sans',Arial,Helvetica,sans-serif" `), svg...), nil
}

var pdfDates = regexp.MustCompile(`/(CreationDate|ModDate) \(D:\d+\)`)

// PDF returns the figure as a PDF file. It holds no date, so that the same
// figure gives the same bytes.
func (f Figure) PDF() ([]byte, error) {
	size := f.size()
	canvas := vgpdf.New(size.X, size.Y)
	f.draw(outlining{canvas})
	var b bytes.Buffer
	if _, err := canvas.WriteTo(&b); err != nil {
		return nil, err
	}
	// Blanks keep the offsets in the file's index right.
	return pdfDates.ReplaceAllFunc(b.Bytes(), func(date []byte) []byte { return bytes.Repeat([]byte(" "), len(date)) }), nil
}

func (f Figure) size() vg.Point {
	columns, panel := f.grid()
	rows := (len(f.Panels) + columns - 1) / columns
	width := vg.Length(columns) * panel.X
	return vg.Point{X: width, Y: vg.Length(rows)*panel.Y + vg.Length(len(f.legend(width)))*legendRow + margin}
}

func (f Figure) draw(canvas vg.Canvas) {
	size := f.size()
	c := draw.NewCanvas(canvas, size.X, size.Y)
	c.SetColor(color.White)
	c.Fill(c.Path())
	columns, panel := f.grid()
	for i, p := range f.Panels {
		corner := vg.Point{X: vg.Length(i%columns) * panel.X, Y: size.Y - vg.Length(i/columns+1)*panel.Y}
		cell := draw.Canvas{Canvas: canvas, Rectangle: vg.Rectangle{Min: corner, Max: corner.Add(panel)}}
		p.draw(draw.Crop(cell, margin, -margin, margin, -margin))
	}
	rows := f.legend(size.X)
	for i, row := range rows {
		drawLegendRow(c, row, margin+(vg.Length(len(rows)-i)-0.5)*legendRow)
	}
}

func (p Panel) draw(c draw.Canvas) {
	x, y := p.spans()
	axes := plot.New()
	axes.BackgroundColor = nil
	p.X.configure(&axes.X, x, int(c.Size().X/55)+1, c.Size().X-20)
	p.Y.configure(&axes.Y, y, int(c.Size().Y/45)+1, c.Size().Y-10)
	// gonum/plot sets tick labels a little high, where an exponent touches the tick.
	axes.X.Tick.Label = textStyle(tickSize, text.XCenter, text.YTop-0.3)
	axes.Y.Tick.Label = textStyle(tickSize, text.XRight, text.YCenter-0.2)
	var longest vg.Length
	ticks := axes.X.Tick.Marker.Ticks(x.low, x.high)
	for _, tick := range ticks {
		longest = max(longest, textWidth(tick.Label, tickSize))
	}
	if (longest+3)*vg.Length(len(ticks)) > c.Size().X-30 {
		axes.X.Tick.Label = textStyle(tickSize, text.XRight, text.YTop)
		axes.X.Tick.Label.Rotation = math.Pi / 6
	}
	axes.Add(layer{p})
	if p.Title != "" {
		top := vg.Point{X: c.Center().X + margin, Y: c.Max.Y}
		c.FillText(textStyle(titleSize, text.XCenter, text.YTop), top, fit(p.Title, titleSize, c.Size().X-2*margin))
		c.Max.Y -= 1.5 * titleSize
	}
	axes.Draw(c)
}

func (a Axis) configure(axis *plot.Axis, s span, ticks int, room vg.Length) {
	axis.Min, axis.Max, axis.Padding = s.low, s.high, 0
	axis.Label.Text, axis.Label.Padding = fit(a.Label, textSize, room), 4
	axis.Label.TextStyle = textStyle(textSize, text.XCenter, text.YBottom)
	axis.Tick.Marker = plot.ConstantTicks(a.ticks(s, ticks))
	axis.Tick.Length = 3
}

// legend returns one entry for each label that is drawn, in rows of at most
// width. An entry shows the line and the marker of all the series with its label.
func (f Figure) legend(width vg.Length) [][]Series {
	var entries []Series
	for _, p := range f.Panels {
		for _, s := range p.Series {
			if s.Label == "" || !p.shows(s) {
				continue
			}
			if i := slices.IndexFunc(entries, func(e Series) bool { return e.Label == s.Label }); i >= 0 {
				entries[i].Line, entries[i].Marker = max(entries[i].Line, s.Line), max(entries[i].Marker, s.Marker)
			} else {
				s.Points = nil
				entries = append(entries, s)
			}
		}
	}
	var rows [][]Series
	all := slices.Concat(entries, f.Key)
	for i, entry := range all {
		entry.Label = fit(entry.Label, textSize, width-3*legendSwatch)
		keyStartsRow := i == len(entries) && legendWidth(all...) > width
		if last := len(rows) - 1; last >= 0 && !keyStartsRow && legendWidth(rows[last]...)+legendWidth(entry) <= width {
			rows[last] = append(rows[last], entry)
		} else {
			rows = append(rows, []Series{entry})
		}
	}
	return rows
}

func legendWidth(entries ...Series) (width vg.Length) {
	for _, entry := range entries {
		width += legendSwatch + textWidth(entry.Label, textSize) + 2.5*margin
	}
	return width
}

// drawLegendRow draws a hollow marker for an entry whose first point is hollow.
func drawLegendRow(c draw.Canvas, row []Series, y vg.Length) {
	x := c.Center().X - legendWidth(row...)/2 + margin
	for _, entry := range row {
		if entry.Line != NoLine {
			c.StrokeLine2(entry.lineStyle(), x, y, x+legendSwatch, y)
		}
		if entry.Marker != NoMarker {
			entry.drawMarker(c, vg.Point{X: x + legendSwatch/2, Y: y}, len(entry.Points) > 0 && entry.Points[0].Hollow)
		}
		c.FillText(textStyle(textSize, text.XLeft, text.YCenter), vg.Point{X: x + legendSwatch + margin/2, Y: y}, entry.Label)
		x += legendWidth(entry)
	}
}
