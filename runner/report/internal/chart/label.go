package chart

import (
	"fmt"
	"html"
	"io"
	"math"
	"strings"

	"gonum.org/v1/plot/vg"
)

// A label is a line of text in its place on the figure.
type label struct {
	text string
	size vg.Length
	// The label turns by rotation about anchor. Before that, its baseline starts at anchor + offset.
	anchor, offset vg.Point
	rotation       float64
}

// An alignment is the share of a label's width or height that lies to the left of its anchor, or below it.
type alignment vg.Length

const (
	flushLeft  alignment = 0
	standing   alignment = 0
	centre     alignment = 0.5
	flushRight alignment = 1
	hanging    alignment = 1
)

func newLabel(text string, size vg.Length, anchor vg.Point, horizontal, vertical alignment) label {
	offset := vg.Point{
		X: -vg.Length(horizontal) * textWidth(text, size),
		Y: descent*size - vg.Length(vertical)*lineHeight(size),
	}
	return label{text: text, size: size, anchor: anchor, offset: offset}
}

// place returns the point of the figure that lies at p from the start of the label's baseline.
func (l label) place(p vg.Point) vg.Point {
	p = p.Add(l.offset)
	if l.rotation != 0 {
		sin, cos := math.Sincos(l.rotation)
		p = vg.Point{X: p.X*vg.Length(cos) - p.Y*vg.Length(sin), Y: p.X*vg.Length(sin) + p.Y*vg.Length(cos)}
	}
	return l.anchor.Add(p)
}

// outline returns the label as shapes, which need no font. gonum/plot's PDF fonts
// have no Greek, and embedding one takes longer than drawing a figure.
func (l label) outline() vg.Path {
	var path vg.Path
	for _, r := range pieces(l.text) {
		x := r.start * l.size
		for _, character := range r.text {
			g := glyphOf(character, r.italic)
			place := func(p vg.Point) vg.Point {
				return l.place(p.Scale(r.size(l.size)).Add(vg.Point{X: x, Y: r.rise * l.size}))
			}
			for _, part := range g.outline {
				part.Pos = place(part.Pos)
				if part.Type == vg.CurveComp {
					part.Control = []vg.Point{place(part.Control[0]), place(part.Control[1])}
				}
				path = append(path, part)
			}
			x += g.advance * r.size(l.size)
		}
	}
	return path
}

// writeSVG writes the label as text that can be edited. Each piece states its
// length, so it takes the same room in whatever font the reader has.
func (l label) writeSVG(w io.Writer, height vg.Length) {
	start := l.place(vg.Point{})
	fmt.Fprintf(w, `<g aria-label="%s" transform="translate(%.2f %.2f) rotate(%.4g)">`,
		escape(l.text), start.X, height-start.Y, 0-l.rotation*180/math.Pi)
	for _, r := range pieces(l.text) {
		// SVG drops the spaces round a text.
		words := strings.TrimSpace(string(r.text))
		blank, _, _ := strings.Cut(string(r.text), words)
		if words == "" {
			continue
		}
		widthOf := func(text string) vg.Length { return piece{[]rune(text), r.typeStyle, 0}.width(l.size) }
		x, y := r.start*l.size+widthOf(blank), 0-r.rise*l.size
		fmt.Fprintf(w, `<text x="%.2f" y="%.2f" font-size="%.3g"`, x, y, r.size(l.size))
		if r.italic {
			fmt.Fprint(w, ` font-style="italic"`)
		}
		fmt.Fprintf(w, ` textLength="%.2f" lengthAdjust="spacingAndGlyphs">%s</text>`, widthOf(words), escape(words))
	}
	fmt.Fprintln(w, "</g>")
}

func escape(text string) string {
	return html.EscapeString(strings.Map(func(r rune) rune {
		if shown, rise := unscripted(r); rise == 0 {
			return shown
		}
		return r
	}, text))
}
