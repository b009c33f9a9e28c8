package chart

import (
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"

	"golang.org/x/image/font"
	"golang.org/x/image/font/sfnt"
	"golang.org/x/image/math/fixed"
	"gonum.org/v1/plot"
	plotfont "gonum.org/v1/plot/font"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
)

var sans = plotfont.Font{Typeface: "Liberation", Variant: "Sans"}

// The font lacks several superscripts and subscripts, so all are set as small
// ordinary characters.
var (
	superscripts = []rune("⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁺ᵀ")
	raised       = []rune("0123456789−+T")
	subscripts   = []rune("₀₁₂₃₄₅₆₇₈₉ₜₖₙₘᵢⱼ")
	lowered      = []rune("0123456789tknmij")
)

const scriptScale = 0.75

// Power writes baseᵏ.
func Power(base, k int) string {
	switch k {
	case 0:
		return "1"
	case 1:
		return strconv.Itoa(base)
	}
	return strconv.Itoa(base) + script(k, superscripts)
}

// Subscript writes i below the line.
func Subscript(i int) string { return script(i, subscripts) }

func script(k int, digits []rune) string {
	return strings.Map(func(r rune) rune {
		if r == '-' {
			return '⁻'
		}
		return digits[r-'0']
	}, strconv.Itoa(k))
}

// clip shortens s to at most n characters.
func clip(s string, n int) string {
	if runes := []rune(s); len(runes) > n {
		return string(runes[:n-1]) + "…"
	}
	return s
}

// run is a stretch of text at one height, which is in ems above the baseline.
type run struct {
	text []rune
	rise vg.Length
}

func runs(s string) []run {
	var all []run
	for _, r := range s {
		var rise vg.Length
		if i := slices.Index(superscripts, r); i >= 0 {
			r, rise = raised[i], 0.38
		} else if i := slices.Index(subscripts, r); i >= 0 {
			r, rise = lowered[i], -0.2
		} else if !unicode.IsGraphic(r) { // XML has no way to write these
			r = ' '
		}
		if len(all) == 0 || all[len(all)-1].rise != rise {
			all = append(all, run{rise: rise})
		}
		all[len(all)-1].text = append(all[len(all)-1].text, r)
	}
	return all
}

func (r run) size(size vg.Length) vg.Length {
	if r.rise != 0 {
		return size * scriptScale
	}
	return size
}

func (r run) width(size vg.Length) (width vg.Length) {
	for _, c := range r.text {
		width += glyphOf(c).advance * r.size(size)
	}
	return width
}

func textWidth(s string, size vg.Length) (width vg.Length) {
	for _, r := range runs(s) {
		width += r.width(size)
	}
	return width
}

// fit shortens s until it is no wider than width.
func fit(s string, size, width vg.Length) string {
	for n := min(len([]rune(s)), int(width)); n > 1 && textWidth(s, size) > width; n-- {
		s = clip(s, n)
	}
	return s
}

// typesetter is the text.Handler for single lines with superscripts and subscripts.
type typesetter struct{}

// The height and depth of a line, in ems.
const ascent, descent = 0.9, 0.25

func (typesetter) Cache() *plotfont.Cache  { return plot.DefaultTextHandler.Cache() }
func (typesetter) Lines(s string) []string { return []string{s} }

func (typesetter) Extents(f plotfont.Font) plotfont.Extents {
	return plotfont.Extents{Ascent: ascent * f.Size, Descent: descent * f.Size, Height: (ascent + descent) * f.Size}
}

func (typesetter) Box(s string, f plotfont.Font) (width, height, depth vg.Length) {
	return textWidth(s, f.Size), ascent * f.Size, descent * f.Size
}

func (t typesetter) Draw(c vg.Canvas, s string, style text.Style, at vg.Point) {
	size := style.Font.Size
	c.SetColor(style.Color)
	if style.Rotation != 0 {
		c.Push()
		defer c.Pop()
		c.Translate(at)
		c.Rotate(style.Rotation)
		at = vg.Point{}
	}
	at.X += vg.Length(style.XAlign) * textWidth(s, size)
	at.Y += (vg.Length(style.YAlign)*(ascent+descent) + descent) * size
	for _, r := range runs(s) {
		// SVG drops the spaces that begin a text.
		blank := len(r.text) - len([]rune(strings.TrimLeft(string(r.text), " ")))
		start := at.Add(vg.Point{X: run{r.text[:blank], r.rise}.width(size), Y: r.rise * size})
		c.FillString(t.Cache().Lookup(sans, r.size(size)), start, string(r.text[blank:]))
		at.X += r.width(size)
	}
}

func textStyle(size vg.Length, x text.XAlignment, y text.YAlignment) text.Style {
	return text.Style{Color: ink, Font: plotfont.From(sans, size), XAlign: x, YAlign: y, Handler: typesetter{}}
}

// glyph is a character's outline and advance, in ems.
type glyph struct {
	outline vg.Path
	advance vg.Length
}

var glyphs sync.Map // rune to *glyph

func glyphOf(r rune) *glyph {
	if g, ok := glyphs.Load(r); ok {
		return g.(*glyph)
	}
	// The font is built in, and gives a box for a character that it lacks.
	face := typesetter{}.Cache().Lookup(sans, 1).Face
	em := fixed.I(int(face.UnitsPerEm()))
	index, _ := face.GlyphIndex(nil, r)
	advance, _ := face.GlyphAdvance(nil, index, em, font.HintingNone)
	segments, _ := face.LoadGlyph(nil, index, em, nil)
	g := &glyph{outline(segments, vg.Length(em)), vg.Length(advance) / vg.Length(em)}
	glyphs.Store(r, g)
	return g
}

// outline converts a TrueType outline, whose curves are quadratic, to the cubic
// curves of PDF.
func outline(segments sfnt.Segments, em vg.Length) vg.Path {
	point := func(p fixed.Point26_6) vg.Point { return vg.Point{X: vg.Length(p.X) / em, Y: -vg.Length(p.Y) / em} }
	var path vg.Path
	for _, s := range segments {
		first := point(s.Args[0])
		switch s.Op {
		case sfnt.SegmentOpMoveTo:
			path.Move(first)
		case sfnt.SegmentOpQuadTo:
			from, to := path[len(path)-1].Pos, point(s.Args[1])
			path.CubeTo(from.Add(first.Sub(from).Scale(2.0/3)), to.Add(first.Sub(to).Scale(2.0/3)), to)
		default:
			path.Line(first)
		}
	}
	return path
}

// outlining is a canvas that draws text as shapes. gonum/plot's PDF fonts have
// no Greek, and embedding one takes longer than drawing a figure.
type outlining struct{ vg.Canvas }

func (c outlining) FillString(face plotfont.Face, at vg.Point, s string) {
	var path vg.Path
	for _, r := range s {
		g := glyphOf(r)
		place := func(p vg.Point) vg.Point { return at.Add(p.Scale(face.Font.Size)) }
		for _, part := range g.outline {
			part.Pos = place(part.Pos)
			if part.Type == vg.CurveComp {
				part.Control = []vg.Point{place(part.Control[0]), place(part.Control[1])}
			}
			path = append(path, part)
		}
		at.X += g.advance * face.Font.Size
	}
	if len(path) > 0 {
		c.Fill(path)
	}
}
