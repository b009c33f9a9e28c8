package chart

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/recorder"
)

func spansOf(axis Axis, values ...float64) extent {
	var s Series
	for _, v := range values {
		s.Points = append(s.Points, Point{Y: v})
	}
	_, y := Panel{Y: axis, Series: []Series{s}}.extents()
	return y
}

func TestTickLabels(t *testing.T) {
	for want, c := range map[string]struct {
		axis      Axis
		low, high float64
	}{
		"−0.2 0 0.2 0.4":                      {Axis{}, -0.3, 0.5},
		"100000000 100000000.01 100000000.02": {Axis{}, 1e8, 1e8 + 0.027},
		"10⁻³ 10⁻² 10⁻¹ 1":                    {Axis{Log: true}, 1e-3, 1},
		"0.1 0.2 0.5 1":                       {Axis{Log: true}, 0.1, 1},
		"4.5 4.6 4.7 4.8 4.9":                 {Axis{Log: true}, 4.5, 4.9},
		"2⁻⁵ 2⁻⁴ 2⁻³":                         {Axis{Log: true, Binary: true}, 1.0 / 32, 1.0 / 8},
		"0 1×10⁻⁷ 2×10⁻⁷ 3×10⁻⁷":              {Axis{}, 0, 3e-7},
	} {
		var labels []string
		for _, tick := range c.axis.ticks(spansOf(c.axis, c.low, c.high), 4) {
			labels = append(labels, tick.label)
		}
		if got := strings.Join(labels, " "); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestEveryRangeHasAFewDistinctTicks(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for i := range 20_000 {
		axis := Axis{Log: i%3 > 0, Binary: i%3 > 1}
		low := random.NormFloat64() * math.Pow10(random.IntN(630)-325)
		high := low * (1 + random.NormFloat64()*math.Pow10(random.IntN(20+i%2*300)-17))
		s := spansOf(axis, low, high)
		var labels []string
		for _, tick := range axis.ticks(s, 4) {
			if slack := s.width() / 100; !(s.low-slack <= tick.at && tick.at <= s.high+slack) ||
				slices.Contains(labels, tick.label) {
				t.Fatalf("tick %v in %v after %v", tick, s, labels)
			}
			labels = append(labels, tick.label)
		}
		if len(labels) == 0 || len(labels) > 8 {
			t.Fatalf("ticks %v in %v", labels, s)
		}
	}
}

func TestBlankPanelsGo(t *testing.T) {
	zero := []Series{{Marker: Circle, Points: []Point{{X: 1, Y: 0}, {X: 2, Y: math.NaN()}}}}
	f := Figure{
		Panels: []Panel{{Title: "log", Y: Axis{Log: true}, Series: zero}, {Title: "linear", Series: zero}},
	}.Drawable()
	if len(f.Panels) != 1 || f.Panels[0].Title != "linear" {
		t.Errorf("kept %+v", f.Panels)
	}
}

// corners returns those of the room that a label takes.
func (l label) corners() []vg.Point {
	width, top, bottom := textWidth(l.text, l.size), 0.75*l.size, -0.2*l.size
	return []vg.Point{l.place(vg.Point{Y: bottom}), l.place(vg.Point{X: width, Y: bottom}), l.place(vg.Point{X: width,
		Y: top}), l.place(vg.Point{Y: top})}
}

// apart reports whether an edge of the rectangle a has all of b on its outer side.
func apart(a, b []vg.Point) bool {
	for i, corner := range a {
		edge := a[(i+1)%len(a)].Sub(corner)
		if !slices.ContainsFunc(b, func(p vg.Point) bool { return edge.X*(p.Y-corner.Y) > edge.Y*(p.X-corner.X) }) {
			return true
		}
	}
	return false
}

func TestNoTextOverprintsOrIsClipped(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	words := func(most int) string {
		return "θ₁² " + strings.Repeat("wide word ", random.IntN(most)) + "τ_{corr}"
	}
	for range 40 {
		var f Figure
		for range 1 + random.IntN(6) {
			p := Panel{
				Title: words(8),
				X:     Axis{Label: words(8), Log: random.IntN(2) == 0},
				Y:     Axis{Label: words(8), Log: random.IntN(2) == 0},
			}
			x, y := math.Pow10(random.IntN(20)-10), math.Pow10(random.IntN(20)-10)
			if random.IntN(4) == 0 {
				p.X, x = Axis{Label: words(8), Names: slices.Repeat([]string{words(3)}, 2+random.IntN(20))}, 0.1
			}
			for i := range 1 + random.IntN(4) {
				p.Series = append(p.Series, Series{Label: words(16), Color: ink, Marker: Marker(i + 1), Points: []Point{
					{X: x, Y: y}, {X: x * (1 + random.ExpFloat64()), Y: y * (1 + 100*random.ExpFloat64())},
				}})
			}
			f.Panels = append(f.Panels, p)
		}
		size := f.size()
		labels := f.draw(new(recorder.Canvas), size)
		for i, l := range labels {
			if slices.ContainsFunc(
				l.corners(),
				func(p vg.Point) bool { return p.X < 0 || p.Y < 0 || p.X > size.X || p.Y > size.Y },
			) {
				t.Fatalf("%q at %v is clipped by %v", l.text, l.corners(), size)
			}
			for _, other := range labels[:i] {
				if !apart(l.corners(), other.corners()) && !apart(other.corners(), l.corners()) {
					t.Fatalf("%q at %v overprints %q at %v", l.text, l.corners(), other.text, other.corners())
				}
			}
		}
	}
}

// Whatever font shows it, a piece takes the room that the layout gave it.
func TestSVGTextStatesItsLength(t *testing.T) {
	series := Series{Label: "discount γ", Color: ink, Marker: Circle, Points: []Point{{X: 1, Y: 2}}}
	svg, err := Figure{Panels: []Panel{{Series: []Series{series}}}}.SVG()
	if err != nil {
		t.Fatal(err)
	}
	// In Arial's metrics "discount" is 7,628 of 2,048 parts of an em.
	want := `textLength="31.66" lengthAdjust="spacingAndGlyphs">discount</text>`
	if text := string(
		svg,
	); !strings.Contains(text, want) ||
		strings.Count(text, "<text ") != strings.Count(text, "textLength") {
		t.Errorf("want %s, and no text without a length, in %s", want, text)
	}
}

func TestPointsLieAtTheirTicks(t *testing.T) {
	series := Series{Color: ink, Line: Solid, Points: []Point{{X: 0, Y: 1e-3}, {X: 4, Y: 1}}}
	canvas := new(recorder.Canvas)
	f := Figure{Panels: []Panel{{Y: Axis{Log: true}, Series: []Series{series}}}}
	labels := f.draw(canvas, f.size())
	tick := func(text string) vg.Point {
		return labels[slices.IndexFunc(labels, func(l label) bool { return l.text == text })].anchor
	}
	var line vg.Path // the last that is drawn
	for _, action := range canvas.Actions {
		if stroke, ok := action.(*recorder.Stroke); ok {
			line = stroke.Path
		}
	}
	if miss := math.Abs(
		float64(line[0].Pos.Y-tick("10⁻³").Y),
	) + math.Abs(
		float64(line[1].Pos.X-tick("4").X),
	); miss > 1e-6 {
		t.Errorf("the line %v misses its ticks by %g points", line, miss)
	}
}
