package chart

import (
	"bytes"
	"fmt"
	"image/color"
	"regexp"
	"slices"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgpdf"
	"gonum.org/v1/plot/vg/vgsvg"
)

// SVG returns the figure as one svg element, which is a file as it stands and can also go inside a page.
func (f Figure) SVG() ([]byte, error) {
	size := f.size()
	canvas := vgsvg.New(size.X, size.Y)
	labels := f.draw(canvas, size)
	var b bytes.Buffer
	if _, err := canvas.WriteTo(&b); err != nil {
		return nil, err
	}
	b.Truncate(bytes.LastIndex(b.Bytes(), []byte("</svg>")))
	const families = "'Liberation Sans',Arial,Helvetica,sans-serif"
	fmt.Fprintln(&b, `<g font-family="`+families+`" fill="#222" text-rendering="geometricPrecision">`)
	for _, l := range labels {
		l.writeSVG(&b, size.Y)
	}
	fmt.Fprintln(&b, "</g>\n</svg>")
	_, element, _ := bytes.Cut(b.Bytes(), []byte("<svg ")) // a page takes no XML prolog
	return append([]byte("<svg "), element...), nil
}

var pdfDates = regexp.MustCompile(`/(CreationDate|ModDate) \(D:\d+\)`)

// PDF returns the figure as a PDF file. It holds no date, so that the same figure gives the same bytes.
func (f Figure) PDF() ([]byte, error) {
	size := f.size()
	canvas := vgpdf.New(size.X, size.Y)
	labels := f.draw(canvas, size)
	canvas.SetColor(ink)
	for _, l := range labels {
		if path := l.outline(); len(path) > 0 {
			canvas.Fill(path)
		}
	}
	var b bytes.Buffer
	if _, err := canvas.WriteTo(&b); err != nil {
		return nil, err
	}
	// Blanks keep the offsets in the file's index right.
	info := b.Bytes()[max(bytes.LastIndex(b.Bytes(), []byte("endstream")), 0):]
	for _, date := range pdfDates.FindAll(info, -1) {
		copy(date, bytes.Repeat([]byte(" "), len(date)))
	}
	return b.Bytes(), nil
}

func (f Figure) size() vg.Point {
	_, height := f.layOut()
	height += vg.Length(len(f.legend()))*legendRow + vg.Length(len(f.noteLines()))*lineHeight(tickSize)
	return vg.Point{X: vg.Length(f.Width()), Y: height + margin}
}

// draw draws all but the text, which it returns.
func (f Figure) draw(canvas vg.Canvas, size vg.Point) []label {
	c := draw.NewCanvas(canvas, size.X, size.Y)
	c.SetColor(color.White)
	c.Fill(c.Path())
	var labels []label
	plots, height := f.layOut()
	for _, pl := range plots {
		pl.Canvas = draw.Canvas{Canvas: canvas, Rectangle: pl.Add(vg.Point{Y: size.Y})}
		labels = append(labels, pl.drawAxes()...)
		pl.drawSeries()
	}
	top := size.Y - height
	for _, row := range f.legend() {
		labels = append(labels, row.draw(c, top-legendRow/2)...)
		top -= legendRow
	}
	for _, line := range f.noteLines() {
		labels = append(labels, newLabel(line, tickSize, vg.Point{X: size.X / 2, Y: top - textGap/2}, centre, hanging))
		top -= lineHeight(tickSize)
	}
	return slices.DeleteFunc(labels, func(l label) bool { return l.text == "" })
}
