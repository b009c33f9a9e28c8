package estimators

import "math"

// A Shape sums up a sample well enough to give its skewness a standard error.
type Shape struct {
	Mean   float64
	Powers [5]float64 // Σ(x − Mean)ᵖ for p = 2 … 6
}

// Merge returns the shape of two samples together, of sizes n and otherN.
func (s Shape) Merge(n int, other Shape, otherN int) Shape {
	shift, share := other.Mean-s.Mean, float64(otherN)/float64(n+otherN)
	merged := Shape{Mean: s.Mean + shift*share}
	for i := range merged.Powers {
		merged.Powers[i] = s.shiftedPower(n, i+2, -shift*share) + other.shiftedPower(otherN, i+2, shift*(1-share))
	}
	return merged
}

// shiftedPower returns Σ(x − Mean + shift)ᵖ by the binomial theorem.
func (s Shape) shiftedPower(n, p int, shift float64) float64 {
	total, choices := float64(n)*shift, float64(p) // Horner's rule in shift; the first powers sum to 0
	for k := 2; k <= p; k++ {
		choices = choices * float64(p-k+1) / float64(k)
		total = total*shift + choices*s.Powers[k-2]
	}
	return total
}

// Skewness returns γ = κ₃/κ₂^1.5 from Fisher's unbiased cumulants of a sample of size n. Its standard error
// is that of the mean of z³ − 3z − 1.5γz², for the standardised z. It is NaN for a sample with no spread.
func (s Shape) Skewness(n int) Estimate {
	size := float64(n)
	deviation := math.Sqrt(s.Powers[0] / size)
	if n < 4 || !(deviation > 0) {
		return unknown
	}
	var moments [7]float64 // of z
	for i, sum := range s.Powers {
		moments[i+2] = sum / size / math.Pow(deviation, float64(i+2))
	}
	skew := moments[3]
	variance := moments[6] - 6*moments[4] + 9 - skew*skew - 3*skew*(moments[5]-4*skew) + 2.25*skew*skew*(moments[4]-1)
	return newEstimate(skew*math.Sqrt(size*(size-1))/(size-2), variance/(size-3))
}
