package chart

import (
	"math"
	"strconv"
	"strings"
)

// tick is a labelled place on an axis, in scaled coordinates.
type tick struct {
	at    float64
	label string
}

// ticks returns at most about count labelled ticks within s.
func (a Axis) ticks(s extent, count int) []tick {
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
	fewest := 3
	if a.Binary {
		fewest = 1
	}
	if len(ticks) >= fewest || s.width() >= 2 {
		return ticks
	}
	// The range is too short for round values on a logarithmic scale.
	ticks = evenTicks(extent{math.Pow(10, s.low), math.Pow(10, s.high)}, count)
	for i := range ticks {
		ticks[i].at = a.scale(ticks[i].at)
	}
	return ticks
}

const (
	maxNames   = 24
	nameLength = 28
)

func powerTicks(s extent, base float64, count int) []tick {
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
func roundTicks(s extent) []tick {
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
func evenTicks(s extent, count int) []tick {
	exponent := int(math.Floor(math.Log10(s.width() / float64(count))))
	var step float64
	for _, m := range []float64{1, 2, 5, 10} {
		step = m * math.Pow10(exponent)
		if s.width()/step <= float64(count)+1 {
			break
		}
	}
	size := max(math.Abs(s.low), math.Abs(s.high))
	digits := int(math.Floor(math.Log10(size))) - exponent + 1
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
	size := math.Abs(v)
	endsInZeros := size >= 1e6 && digits < 6
	if size < 1e-4 || size >= 1e15 || endsInZeros {
		mantissa, exponent, _ := strings.Cut(strconv.FormatFloat(v, 'e', -1, 64), "e")
		k, _ := strconv.Atoi(exponent)
		label = mantissa + "×" + Power(10, k)
	}
	return strings.Replace(label, "-", "−", 1)
}
