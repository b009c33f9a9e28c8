package chart

import (
	"sync"

	"golang.org/x/image/font"
	"golang.org/x/image/font/sfnt"
	"golang.org/x/image/math/fixed"
	plotfont "gonum.org/v1/plot/font"
	"gonum.org/v1/plot/font/liberation"
	"gonum.org/v1/plot/vg"
)

// fonts are built into gonum/plot, so that layout does not depend on the machine's.
var fonts = sync.OnceValue(func() *plotfont.Cache { return plotfont.NewCache(liberation.Collection()) })

// glyph is a character's outline and advance, in ems.
type glyph struct {
	outline vg.Path
	advance vg.Length
}

type glyphKey struct {
	character rune
	italic    bool
}

var glyphs sync.Map // glyphKey to *glyph

func glyphOf(character rune, italic bool) *glyph {
	key := glyphKey{character, italic}
	if g, ok := glyphs.Load(key); ok {
		return g.(*glyph)
	}
	style := plotfont.Font{Typeface: "Liberation", Variant: "Sans"}
	if italic {
		style.Style = font.StyleItalic
	}
	// The font is sound, and gives a box for a character that it lacks, so none of these fails.
	face := fonts().Lookup(style, 1).Face
	em := fixed.I(int(face.UnitsPerEm()))
	index, _ := face.GlyphIndex(nil, character)
	advance, _ := face.GlyphAdvance(nil, index, em, font.HintingNone)
	segments, _ := face.LoadGlyph(nil, index, em, nil)
	g := &glyph{outline(segments, vg.Length(em)), vg.Length(advance) / vg.Length(em)}
	glyphs.Store(key, g)
	return g
}

// outline converts a TrueType outline, whose curves are quadratic, to the cubic curves of PDF.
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
