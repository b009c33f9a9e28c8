package estimators

import "math"

const (
	// falseAlarmRate is the chance that a right simulation fails its check.
	falseAlarmRate = 1e-3
	// skewness is the largest skewness of one sample that the check allows for.
	skewness = 6
)

// An Agreement compares many estimates with their exact values.
type Agreement struct {
	Count int
	Worst float64 // the largest miss, in standard errors

	fewestSamples int
}

// Compare adds a curve of estimates, each from the given number of samples, and
// its exact values. Points where either is NaN are left out. If the curve has the
// worst miss so far, Compare returns its index, and otherwise −1.
//
// An event too rare to have been sampled moves a mean by about its size over the
// number of samples, and leaves no trace in the standard error. So that, with the
// curve's largest spread for the size, is added to each standard error.
func (a *Agreement) Compare(curve []Estimate, exact []float64, samples int, rounding float64) int {
	unseen := 0.0
	for _, point := range curve {
		if size := 4 * point.Stderr / math.Sqrt(float64(samples)); size > unseen {
			unseen = size
		}
	}
	worst := -1
	for i, point := range curve {
		miss := math.Abs(point.Mean-exact[i]) / (math.Hypot(point.Stderr, unseen) + rounding + math.SmallestNonzeroFloat64)
		if math.IsNaN(miss) {
			continue
		}
		if a.Count == 0 || miss > a.Worst {
			a.Worst, worst = min(miss, math.MaxFloat64), i
		}
		if a.Count++; point.Stderr > 0 && (a.fewestSamples == 0 || samples < a.fewestSamples) {
			a.fewestSamples = samples
		}
	}
	return worst
}

// Limit returns the largest miss that chance explains, given the number of
// comparisons. The second term is the Cornish–Fisher shift for skewed samples.
func (a *Agreement) Limit() float64 {
	samples := a.fewestSamples
	if samples == 0 {
		samples = math.MaxInt
	}
	z := Critical(falseAlarmRate, a.Count, samples)
	return z + skewness*(2*z*z+1)/(6*math.Sqrt(float64(samples)))
}
