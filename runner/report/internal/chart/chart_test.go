package chart

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func spansOf(axis Axis, values ...float64) span {
	var s Series
	for _, v := range values {
		s.Points = append(s.Points, Point{Y: v})
	}
	_, y := Panel{Y: axis, Series: []Series{s}}.spans()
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
			labels = append(labels, tick.Label)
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
			if slack := s.width() / 100; !(s.low-slack <= tick.Value && tick.Value <= s.high+slack) || slices.Contains(labels, tick.Label) {
				t.Fatalf("tick %v in %v after %v", tick, s, labels)
			}
			labels = append(labels, tick.Label)
		}
		if len(labels) == 0 || len(labels) > 8 {
			t.Fatalf("ticks %v in %v", labels, s)
		}
	}
}

func TestBlankPanelsGo(t *testing.T) {
	zero := []Series{{Marker: Circle, Points: []Point{{X: 1, Y: 0}, {X: 2, Y: math.NaN()}}}}
	f := Figure{Panels: []Panel{{Title: "log", Y: Axis{Log: true}, Series: zero}, {Title: "linear", Series: zero}}}.Drawable()
	if len(f.Panels) != 1 || f.Panels[0].Title != "linear" {
		t.Errorf("kept %+v", f.Panels)
	}
}
