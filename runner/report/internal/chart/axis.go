package chart

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/plot/vg"
)

// An axis shows magnitudes within these, so that its padded range stays finite.
const (
	largest  = 1e280
	smallest = 1e-280
)

const padding = 0.05 // of the range, at each end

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

// span is a range of scaled coordinates.
type span struct{ low, high float64 }

func (s span) width() float64 { return s.high - s.low }

// share returns how far along s a coordinate lies, from 0 to 1.
func (s span) share(scaled float64) vg.Length { return vg.Length((scaled - s.low) / s.width()) }

// tick is a labelled place on an axis, in scaled coordinates.
type tick struct {
	at    float64
	label string
}

func (a Axis) cover(s *span, values ...float64) {
	for _, v := range values {
		if a.places(v) {
			s.low, s.high = min(s.low, a.scale(v)), max(s.high, a.scale(v))
		}
	}
}

// spans returns the ranges of p's axes. Error bars may widen the range by half,
// or by the length of a typical bar, so that one noisy point does not flatten the others.
func (p Panel) spans() (x, y span) {
	empty := span{math.Inf(1), math.Inf(-1)}
	x, y = empty, empty
	bars, lengths := empty, []float64{0}
	for _, s := range p.Series {
		for _, point := range s.Points {
			if s.Guide || !p.places(point) {
				continue
			}
			p.X.cover(&x, point.X)
			p.Y.cover(&y, point.Y)
			if s.Band && point.Low < point.High {
				p.Y.cover(&y, point.Low, point.High)
			} else if point.Low < point.High && p.Y.admits(point.Y) {
				bar := empty
				p.Y.cover(&bar, point.Low, point.Y, point.High)
				bars, lengths = span{min(bars.low, bar.low), max(bars.high, bar.high)}, append(lengths, bar.width())
			}
		}
	}
	p.X.cover(&x, p.X.Include...)
	p.Y.cover(&y, p.Y.Include...)
	slices.Sort(lengths)
	y = p.Y.capped(y)
	room := max(y.width()/2, lengths[len(lengths)/2])
	y = p.Y.capped(span{min(y.low, max(bars.low, y.low-room)), max(y.high, min(bars.high, y.high+room))})
	return p.X.padded(x), p.Y.padded(y)
}

func (a Axis) admits(v float64) bool {
	return (a.Floor <= 0 || v >= a.Floor) && (a.Ceiling <= 0 || v <= a.Ceiling)
}

// capped narrows s to the axis's floor and ceiling, unless nothing would be left.
func (a Axis) capped(s span) span {
	if a.Ceiling > 0 && s.low < a.scale(a.Ceiling) {
		s.high = min(s.high, a.scale(a.Ceiling))
	}
	if a.Floor > 0 && s.high > a.scale(a.Floor) {
		s.low = max(s.low, a.scale(a.Floor))
	}
	return s
}

// flat reports whether s is a single value, up to rounding.
func flat(s span) bool {
	return s.width() <= max(1e-12*max(math.Abs(s.low), math.Abs(s.high)), smallest)
}

func (a Axis) padded(s span) span {
	pad := padding * s.width()
	switch {
	case a.Names != nil:
		return span{-0.5, float64(len(a.Names)) - 0.5}
	case s.low > s.high:
		return span{0, 1}
	case a.Log && s.width() < 1e-6:
		pad = 0.4
	case flat(s) && math.Abs(s.high) <= smallest:
		pad = 1
	case flat(s):
		pad = math.Abs(s.high) / 10
	}
	return span{s.low - pad, s.high + pad}
}

// ticks returns at most about count labelled ticks within s.
func (a Axis) ticks(s span, count int) []tick {
	var ticks []tick
	switch {
	case a.Names != nil:
		for i := 0; i < len(a.Names); i += (len(a.Names) + maxNames - 1) / maxNames {
			ticks = append(ticks, tick{at: float64(i), label: clip(a.Names[i], nameLength)})
		}
		return ticks
	case !a.Log:
		return evenTicks(s, count)
	case a.Binary:
		ticks = powerTicks(s, 2, count+2)
	case s.width() >= 2:
		ticks = powerTicks(s, 10, count+1)
	default:
		ticks = roundTicks(s)
	}
	if len(ticks) >= 3 || a.Binary && len(ticks) > 0 || s.width() >= 2 {
		return ticks
	}
	ticks = evenTicks(span{math.Pow(10, s.low), math.Pow(10, s.high)}, count)
	for i := range ticks {
		ticks[i].at = a.scale(ticks[i].at)
	}
	return ticks
}

const (
	maxNames   = 24
	nameLength = 28
)

func powerTicks(s span, base float64, count int) []tick {
	unit := math.Log10(base)
	first, last := int(math.Ceil(s.low/unit)), int(math.Floor(s.high/unit))
	stride := (last-first)/count + 1
	var ticks []tick
	for k := first; k <= last; k++ {
		if k%stride == 0 {
			ticks = append(ticks, tick{at: float64(k) * unit, label: Power(int(base), k)})
		}
	}
	return ticks
}

// roundTicks marks 1, 2 and 5 times the powers of ten on a short log axis.
func roundTicks(s span) []tick {
	var ticks []tick
	for k := int(math.Floor(s.low)); float64(k) <= s.high; k++ {
		for _, m := range []float64{1, 2, 5} {
			if at := float64(k) + math.Log10(m); s.low <= at && at <= s.high {
				ticks = append(ticks, tick{at: at, label: tickLabel(m*math.Pow10(k), 1)})
			}
		}
	}
	return ticks
}

// evenTicks marks the multiples of 1, 2 or 5 times a power of ten.
func evenTicks(s span, count int) []tick {
	exponent := int(math.Floor(math.Log10(s.width() / float64(count))))
	var step float64
	for _, m := range []float64{1, 2, 5, 10} {
		step = m * math.Pow10(exponent)
		if s.width()/step <= float64(count)+1 {
			break
		}
	}
	digits := int(math.Floor(math.Log10(max(math.Abs(s.low), math.Abs(s.high))))) - exponent + 1
	var ticks []tick
	for k := math.Ceil(s.low / step); k*step <= s.high; k++ {
		ticks = append(ticks, tick{at: k * step, label: tickLabel(k*step, digits)})
	}
	return ticks
}

func tickLabel(v float64, digits int) string {
	if v == 0 {
		return "0"
	}
	v, _ = strconv.ParseFloat(strconv.FormatFloat(v, 'g', max(digits, 1), 64), 64)
	label := strconv.FormatFloat(v, 'f', -1, 64)
	if size := math.Abs(v); size < 1e-4 || size >= 1e6 && (digits < 6 || size >= 1e15) {
		mantissa, exponent, _ := strings.Cut(strconv.FormatFloat(v, 'e', -1, 64), "e")
		k, _ := strconv.Atoi(exponent)
		label = mantissa + "×" + Power(10, k)
	}
	return strings.Replace(label, "-", "−", 1)
}
