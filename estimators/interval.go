package estimators

import (
	"math"

	"gonum.org/v1/gonum/stat/distuv"
)

// Critical returns how many standard errors each of several two-sided intervals
// needs, so that the chance of any miss is at most level (Bonferroni). The
// standard errors come from the given number of samples.
//
// It is rounded up to four decimals, since the quantile's last bits depend on the processor.
func Critical(level float64, intervals, samples int) float64 {
	tail := level / 2 / float64(max(intervals, 1))
	nu := float64(max(samples-1, 1))
	// gonum's Student quantile is far off in the tail for large ν, where Fisher's expansion is exact enough.
	z := -distuv.UnitNormal.Quantile(tail)
	t := z + z*(z*z+1)/(4*nu) + z*(5*z*z*z*z+16*z*z+3)/(96*nu*nu)
	if nu < 1000 {
		t = -distuv.StudentsT{Sigma: 1, Nu: nu}.Quantile(tail)
	}
	return math.Ceil(1e4*t) / 1e4
}

// z95 is the number of standard errors in a 95% interval from many samples.
var z95 = Critical(missRate, 1, math.MaxInt)

// An Interval is an estimate with a 95% interval, which need not be symmetric.
type Interval struct {
	Estimate
	Low, High float64
}

// Within returns the estimate with the interval of the given number of standard errors.
func (e Estimate) Within(errors float64) Interval {
	return Interval{e, e.Mean - errors*e.Stderr, e.Mean + errors*e.Stderr}
}

// Critical95 returns the number of standard errors in one 95% interval from so many samples.
func Critical95(samples int) float64 { return Critical(missRate, 1, samples) }

// Proportion estimates a probability from a count of events in n trials. Its interval is Wilson's (1927),
// corrected for continuity, which holds near 0 and 1. The standard error is the longer side of that interval
// over 1.96, so it does not shrink to 0 when nothing has been seen.
func Proportion(count, n int) Interval {
	size := float64(n)
	edge := func(events, sign float64) float64 {
		if events <= 0 || events >= size {
			return min(max(events, 0), size) / size
		}
		centre := events + z95*z95/2
		spread := math.Sqrt(events*(1-events/size) + z95*z95/4)
		return (centre + sign*z95*spread) / (size + z95*z95)
	}
	p := float64(count) / size
	low, high := edge(float64(count)-0.5, -1), edge(float64(count)+0.5, 1)
	return Interval{Estimate{p, max(p-low, high-p) / z95}, low, high}
}
