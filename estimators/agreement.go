package estimators

import (
	"math"
	"slices"
)

// An Agreement compares many estimates with their exact values.
type Agreement struct {
	Count int
	// The limit depends on the number of samples, so each number keeps its own worst miss.
	worst []Miss
}

// A Miss is how far an estimate is from its exact value.
type Miss struct {
	Size, Limit float64 // in standard errors; chance explains a size up to the limit
	Where       string
	samples     int
}

// Compare adds a curve of estimates, each from the given number of samples,
// and its exact values. Points where either is NaN are left out. name says where a point is.
//
// An event too rare to have been sampled moves a mean by about its size over the
// number of samples, and leaves no trace in the standard error. So that, with the
// curve's largest spread for the size, is added to each standard error.
func (a *Agreement) Compare(name func(int) string, curve []Estimate, exact []float64, samples int, rounding float64) {
	unseen := 0.0
	for _, point := range curve {
		if !math.IsNaN(point.Stderr) {
			unseen = max(unseen, unseenEvents*point.Stderr/math.Sqrt(float64(samples)))
		}
	}
	for i, point := range curve {
		allowed := math.Hypot(point.Stderr, unseen) + rounding + math.SmallestNonzeroFloat64 // never 0
		size := math.Abs(point.Mean-exact[i]) / allowed
		if math.IsNaN(size) {
			continue
		}
		a.Count++
		size = min(size, math.MaxFloat64)
		at := slices.IndexFunc(a.worst, func(m Miss) bool { return m.samples == samples })
		if at < 0 {
			a.worst = append(a.worst, Miss{Size: size, Where: name(i), samples: samples})
		} else if size > a.worst[at].Size {
			a.worst[at].Size, a.worst[at].Where = size, name(i)
		}
	}
}

// Worst returns the miss that is largest for its limit. The limit allows for the
// number of comparisons, and has the Cornish–Fisher shift for skewed samples.
func (a *Agreement) Worst() Miss {
	var worst Miss
	for i, miss := range a.worst {
		z := Critical(falseAlarmRate, a.Count, miss.samples)
		miss.Limit = z + Skewness*(2*z*z+1)/(6*math.Sqrt(float64(miss.samples)))
		if i == 0 || miss.Size/miss.Limit > worst.Size/worst.Limit {
			worst = miss
		}
	}
	return worst
}
