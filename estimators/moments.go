package estimators

import "math"

// An Estimate is a value with its standard error. Either is NaN where it is unknown.
type Estimate struct {
	Mean, Stderr float64
}

// Known reports whether the value and its standard error are both finite.
func (e Estimate) Known() bool { return Finite(e.Mean) && Finite(e.Stderr) }

// Finite reports whether x is neither infinite nor NaN.
func Finite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }

var unknown = Estimate{math.NaN(), math.NaN()}

// newEstimate takes a squared standard error, and turns overflow into NaN.
func newEstimate(mean, variance float64) Estimate {
	if !Finite(mean) {
		return unknown
	}
	if math.IsInf(variance, 0) {
		variance = math.NaN()
	}
	return Estimate{mean, math.Sqrt(max(variance, 0))}
}

// Moments sums up a sample: its mean, and Σ(x − Mean)². The size of the sample is
// kept by the caller, who has one for thousands of these.
type Moments struct {
	Mean, Squares float64
}

// Merge returns the moments of two samples together, of sizes n and otherN.
func (m Moments) Merge(n int, other Moments, otherN int) Moments {
	shift, share := other.Mean-m.Mean, float64(otherN)/float64(n+otherN)
	return Moments{m.Mean + shift*share, m.Squares + other.Squares + shift*shift*share*float64(n)}
}

// Estimate returns the mean of a sample of size n.
func (m Moments) Estimate(n int) Estimate {
	if n < 2 {
		return newEstimate(m.Mean, math.NaN())
	}
	return newEstimate(m.Mean, m.Squares/float64(n-1)/float64(n))
}

// Comoments holds Σxy, Σx²y, Σxy² and Σx²y², with x and y centred on their means.
type Comoments struct {
	XY, XXY, XYY, XXYY float64
}

// A Pair sums up a sample of two variables, well enough to give their covariance
// a standard error.
type Pair struct {
	X, Y Moments
	Comoments
}

// Merge returns the moments of two samples together, of sizes n and otherN.
func (p Pair) Merge(n int, other Pair, otherN int) Pair {
	dx, dy := other.X.Mean-p.X.Mean, other.Y.Mean-p.Y.Mean
	share, otherShare := float64(n)/float64(n+otherN), float64(otherN)/float64(n+otherN)
	a, b := p.shifted(n, -dx*otherShare, -dy*otherShare), other.shifted(otherN, dx*share, dy*share)
	return Pair{
		p.X.Merge(n, other.X, otherN), p.Y.Merge(n, other.Y, otherN),
		Comoments{a.XY + b.XY, a.XXY + b.XXY, a.XYY + b.XYY, a.XXYY + b.XXYY},
	}
}

// shifted returns the sums of the centred sample after (a, b) is added to each point.
func (p Pair) shifted(n int, a, b float64) Comoments {
	nab := float64(n) * a * b
	return Comoments{
		XY:   p.XY + nab,
		XXY:  p.XXY + 2*a*p.XY + b*p.X.Squares + nab*a,
		XYY:  p.XYY + 2*b*p.XY + a*p.Y.Squares + nab*b,
		XXYY: p.XXYY + 2*(b*p.XXY+a*p.XYY) + a*b*(4*p.XY+nab) + b*b*p.X.Squares + a*a*p.Y.Squares,
	}
}

// Covariance returns the unbiased covariance of a sample of size n. Its variance is
//
//	(μ₂₂ − μ₁₁²)/n + (μ₁₁² + μ₂₀μ₀₂)/(n(n − 1)),
//
// with the sample's central moments in place of the true ones.
func (p Pair) Covariance(n int) Estimate {
	if n < 2 {
		return unknown
	}
	size := float64(n)
	xy := p.XY / size
	xx, yy := p.X.Squares/size, p.Y.Squares/size
	ofProducts := p.XXYY/size - xy*xy
	ofCentring := (xy*xy + xx*yy) / (size - 1)
	return newEstimate(p.XY/(size-1), (ofProducts+ofCentring)/(size-1))
}

// PooledVariance returns E y − (E x)² without bias: the variance of a quantity of
// which x and y are each path's average and average square. Its standard error is
// that of y − 2x̄x.
func (p Pair) PooledVariance(n int) Estimate {
	if n < 2 {
		return unknown
	}
	pairs := float64(n) * float64(n-1)
	value := p.Y.Mean - p.X.Mean*p.X.Mean + p.X.Squares/pairs // the last term undoes the bias of x̄²
	slope := 2 * p.X.Mean
	squares := p.Y.Squares - 2*slope*p.XY + slope*slope*p.X.Squares
	return newEstimate(value, squares/pairs)
}
