package estimators

import "math"

// Difference returns a − b for independent estimates.
func Difference(a, b Estimate) Estimate {
	return Estimate{Mean: a.Mean - b.Mean, Stderr: math.Hypot(a.Stderr, b.Stderr)}
}

// A Curve is a function that is known at some points, with error.
type Curve struct {
	Points  []Estimate
	Samples int     // behind each point
	Bias    float64 // bounds what every point may be off by, beside its Shift
	// By point, Shift is its known bias, and Rise how much larger the function can be before the next.
	// Nil stands for 0.
	Shift, Rise []float64
}

// A Peak is the largest absolute value of a curve.
type Peak struct {
	Index         int
	Value, Stderr float64 // at Index
	Low, High     float64 // a 95% interval for the true peak
	// Noise and Lasting are the parts of the interval's longer side that more samples do and do not shrink.
	Noise, Lasting float64
	// Lift bounds how far the noise raises Value, which is a maximum.
	Lift float64
}

// Peak returns the curve's peak. The band around the curve holds at all points at
// once, so the interval allows for the peak's place being unknown.
func (c Curve) Peak() Peak {
	z := Critical(missRate, len(c.Points), c.Samples)
	var p Peak
	var quietLow, quietHigh float64 // the interval without noise
	var noisyHigh float64           // its upper end without bias
	for i, point := range c.Points {
		if i == 0 || math.Abs(point.Mean) > p.Value {
			p.Index = i
			p.Value, p.Stderr = math.Abs(point.Mean), point.Stderr
		}
		size := math.Abs(point.Mean - at(c.Shift, i))
		noise := z * point.Stderr
		below, above := size-c.Bias, size+c.Bias+at(c.Rise, i)
		p.Low, p.High = max(p.Low, below-noise), max(p.High, above+noise)
		quietLow, quietHigh = max(quietLow, below), max(quietHigh, above)
		noisyHigh = max(noisyHigh, math.Abs(point.Mean)+noise)
	}
	p.Low, p.High = min(p.Low, p.Value), max(p.High, p.Value)
	p.Noise = noisyHigh - p.Value
	p.Lasting = max(quietHigh-p.Value, p.Value-quietLow)
	p.Lift = selectionBias * p.Stderr
	return p
}

func at(values []float64, i int) float64 {
	if values == nil {
		return 0
	}
	return values[i]
}

// FindPeak returns the peak of a curve that has no bias but rounding.
func FindPeak(points []Estimate, samples int, rounding float64) Peak {
	return Curve{Points: points, Samples: samples, Bias: rounding}.Peak()
}

// Resolved reports whether the peak is known well enough to enter a fit. Low > 0
// alone would let one precise early point vouch for a later peak that is noise.
func (p Peak) Resolved() bool { return p.Low > 0 && p.High <= widestResolved*p.Low }

// HalfWidth returns half the length of the interval.
func (p Peak) HalfWidth() float64 { return (p.High - p.Low) / 2 }

// At returns the peak as the error at a stepsize.
func (p Peak) At(alpha float64) Point {
	return Point{Alpha: alpha, Error: p.Value, Stderr: p.Stderr, Bias: p.Lasting + p.Lift}
}

// Grown returns what a peak of the given true size is likely to look like once its samples have grown by a factor.
// The noise is taken as somewhat larger than it will be, so that a plan based on this tends to succeed.
func (p Peak) Grown(size, factor float64) Peak {
	if factor <= 1 {
		return p
	}
	shrink := plannedNoise / math.Sqrt(factor)
	p.Value = size + (p.Value-size)/factor
	p.Stderr *= shrink
	p.Noise *= shrink
	p.Lift *= shrink
	p.Low, p.High = max(p.Value-p.Noise-p.Lasting, 0), p.Value+p.Noise+p.Lasting
	return p
}
