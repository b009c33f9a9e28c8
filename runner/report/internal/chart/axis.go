package chart

import (
	"math"
	"slices"

	"gonum.org/v1/plot/vg"
)

// An axis shows magnitudes within these, so that its padded range stays finite.
const (
	largest  = 1e280
	smallest = 1e-280
)

const padding = 0.05 // of the range, at each end

// places reports whether the axis can show a value.
func (a Axis) places(v float64) bool {
	return math.Abs(v) <= largest && (!a.Log || v >= smallest)
}

// scale maps a value to the coordinate in which the axis is linear.
func (a Axis) scale(v float64) float64 {
	if a.Log {
		return math.Log10(v)
	}
	return v
}

// An extent is a range of scaled coordinates.
type extent struct{ low, high float64 }

func (s extent) width() float64 { return s.high - s.low }

// share returns how far along s a coordinate lies, from 0 to 1.
func (s extent) share(scaled float64) vg.Length { return vg.Length((scaled - s.low) / s.width()) }

// cover widens s to those of the values that the axis can show.
func (a Axis) cover(s *extent, values ...float64) {
	for _, v := range values {
		if a.places(v) {
			s.low, s.high = min(s.low, a.scale(v)), max(s.high, a.scale(v))
		}
	}
}

// extents returns the ranges of p's axes. Error bars may widen the range by half,
// or by the length of a typical bar, so that one noisy point does not flatten the others.
func (p Panel) extents() (x, y extent) {
	empty := extent{math.Inf(1), math.Inf(-1)}
	x, y = empty, empty
	bars := empty           // the range of all the error bars
	lengths := []float64{0} // and the length of each
	for _, s := range p.Series {
		for _, point := range s.Points {
			if s.Guide || !p.places(point) {
				continue
			}
			p.X.cover(&x, point.X)
			p.Y.cover(&y, point.Y)
			if point.HasBar() && p.Y.admits(point.Y) {
				bar := empty
				p.Y.cover(&bar, point.Low, point.Y, point.High)
				p.Y.cover(&bars, point.Low, point.Y, point.High)
				lengths = append(lengths, bar.width())
			}
		}
	}
	p.X.cover(&x, p.X.Include...)
	p.Y.cover(&y, p.Y.Include...)
	slices.Sort(lengths)
	y = p.Y.capped(y)
	room := max(y.width()/2, lengths[len(lengths)/2])
	y.low = min(y.low, max(bars.low, y.low-room))
	y.high = max(y.high, min(bars.high, y.high+room))
	return p.X.padded(x), p.Y.padded(p.Y.capped(y))
}

// admits reports whether a value lies between the floor and the ceiling.
func (a Axis) admits(v float64) bool {
	return (a.Floor <= 0 || v >= a.Floor) && (a.Ceiling <= 0 || v <= a.Ceiling)
}

// capped narrows s to the axis's floor and ceiling, unless nothing would be left.
func (a Axis) capped(s extent) extent {
	if a.Ceiling > 0 && s.low < a.scale(a.Ceiling) {
		s.high = min(s.high, a.scale(a.Ceiling))
	}
	if a.Floor > 0 && s.high > a.scale(a.Floor) {
		s.low = max(s.low, a.scale(a.Floor))
	}
	return s
}

// flat reports whether s is a single value, up to rounding.
func flat(s extent) bool {
	return s.width() <= max(1e-12*max(math.Abs(s.low), math.Abs(s.high)), smallest)
}

func (a Axis) padded(s extent) extent {
	pad := padding * s.width()
	switch {
	case a.Names != nil:
		return extent{-0.5, float64(len(a.Names)) - 0.5}
	case s.low > s.high:
		return extent{0, 1}
	case a.Log && s.width() < 1e-6:
		pad = 0.4
	case flat(s) && math.Abs(s.high) <= smallest:
		pad = 1
	case flat(s):
		pad = math.Abs(s.high) / 10
	}
	return extent{s.low - pad, s.high + pad}
}
