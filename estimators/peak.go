package estimators

import (
	"math"

	"gonum.org/v1/gonum/stat/distuv"
)

// missRate is the chance that an interval misses: all intervals are 95% ones.
const missRate = 0.05

// Critical returns how many standard errors each of several two-sided intervals
// needs, so that the chance of any miss is at most level (Bonferroni). The
// standard errors come from the given number of samples.
//
// It is rounded up to four decimals, since the quantile's last bits depend on the processor.
func Critical(level float64, intervals, samples int) float64 {
	tail, nu := level/2/float64(max(intervals, 1)), float64(max(samples-1, 1))
	// gonum's Student quantile is far off in the tail for large ν, where Fisher's expansion is exact enough.
	z := -distuv.UnitNormal.Quantile(tail)
	t := z + z*(z*z+1)/(4*nu) + z*(5*z*z*z*z+16*z*z+3)/(96*nu*nu)
	if nu < 1000 {
		t = -distuv.StudentsT{Sigma: 1, Nu: nu}.Quantile(tail)
	}
	return math.Ceil(1e4*t) / 1e4
}

// Difference returns a − b for independent estimates.
func Difference(a, b Estimate) Estimate {
	return Estimate{Mean: a.Mean - b.Mean, Stderr: math.Hypot(a.Stderr, b.Stderr)}
}

// A Peak is the largest absolute value of a curve that is known with error.
type Peak struct {
	Index         int
	Value, Stderr float64 // at Index
	Low, High     float64 // a 95% interval for the true curve's peak
}

// FindPeak returns the peak of a curve whose points each come from the given
// number of samples and may be off by rounding. The band around the curve holds at
// all points at once, so the interval allows for the peak's place being unknown.
func FindPeak(curve []Estimate, samples int, rounding float64) Peak {
	z := Critical(missRate, len(curve), samples)
	var p Peak
	for i, point := range curve {
		size, margin := math.Abs(point.Mean), z*point.Stderr+rounding
		if i == 0 || size > p.Value {
			p.Index, p.Value, p.Stderr = i, size, point.Stderr
		}
		p.Low, p.High = max(p.Low, size-margin), max(p.High, size+margin)
	}
	return p
}

// Resolved reports whether the peak is known well enough to enter a fit. Low > 0
// alone would let one precise early point vouch for a later peak that is noise.
func (p Peak) Resolved() bool { return p.Low > 0 && p.High <= 3*p.Low }

// HalfWidth returns half the length of the interval.
func (p Peak) HalfWidth() float64 { return (p.High - p.Low) / 2 }

// SamplesToResolve returns the factor by which the samples must grow to resolve
// a peak of the given true size, with a margin: the band shrinks to 40% of it.
func (p Peak) SamplesToResolve(size float64) float64 {
	ratio := (p.High - p.Value) / (0.4 * size)
	return max(ratio*ratio, 2)
}
