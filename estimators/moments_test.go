package estimators

import (
	"math"
	"math/rand/v2"
	"testing"
)

// pairOf sums up a sample in two passes, by the definitions.
func pairOf(x, y []float64) (p Pair) {
	for i := range x {
		p.X.Mean += x[i] / float64(len(x))
		p.Y.Mean += y[i] / float64(len(x))
	}
	for i := range x {
		a, b := x[i]-p.X.Mean, y[i]-p.Y.Mean
		p.X.Squares += a * a
		p.Y.Squares += b * b
		p.Comoments = Comoments{p.XY + a*b, p.XXY + a*a*b, p.XYY + a*b*b, p.XXYY + a*a*b*b}
	}
	return p
}

// skewedSample has cov(x, y) = 1.
func skewedSample(random *rand.Rand, n int, offset float64) (x, y []float64) {
	for range n {
		shared := random.ExpFloat64()
		x, y = append(x, offset+shared), append(y, shared+2*random.NormFloat64())
	}
	return x, y
}

func TestMergeEqualsTheWholeSample(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	fields := func(p Pair) []float64 {
		return []float64{p.X.Mean, p.X.Squares, p.Y.Mean, p.Y.Squares, p.XY, p.XXY, p.XYY, p.XXYY}
	}
	for range 200 {
		n, m := 1+random.IntN(20), 1+random.IntN(20)
		x, y := skewedSample(random, n+m, 1e6) // raw power sums would lose every digit
		got := fields(pairOf(x[:n], y[:n]).Merge(n, pairOf(x[n:], y[n:]), m))
		for i, want := range fields(pairOf(x, y)) {
			if !(math.Abs(got[i]-want) < 1e-6*(1+math.Abs(want))) {
				t.Fatalf("sizes %d and %d: sum %d is %g, want %g", n, m, i, got[i], want)
			}
		}
	}
}

func TestEstimatesAreUnbiasedAndKnowTheirError(t *testing.T) {
	const size, repeats = 200, 2000
	random := rand.New(rand.NewPCG(3, 4))
	for name, estimate := range map[string]func() Estimate{ // each of 1
		"mean":       func() Estimate { return pairOf(skewedSample(random, size, 0)).X.Estimate(size) },
		"covariance": func() Estimate { return pairOf(skewedSample(random, size, 5)).Covariance(size) },
		"pooled variance": func() Estimate {
			x, squares := skewedSample(random, size, 5)
			for i, v := range x {
				squares[i] = v * v
			}
			return pairOf(x, squares).PooledVariance(size)
		},
	} {
		random = rand.New(rand.NewPCG(3, 4)) // the same draws in any order of the map
		var bias, actual, stated float64
		for range repeats {
			e := estimate()
			bias, actual, stated = bias+(e.Mean-1), actual+(e.Mean-1)*(e.Mean-1), stated+e.Stderr*e.Stderr
		}
		if z, ratio := bias/math.Sqrt(actual), stated/actual; !(math.Abs(z) < 3.5 && ratio > 0.87 && ratio < 1.13) {
			t.Errorf("%s: biased by %.1f standard errors, and states %.2f of its variance", name, z, ratio)
		}
	}
}

func TestSmallSamples(t *testing.T) {
	x, squares := []float64{1, 3}, []float64{1, 9}
	if got := pairOf(x, x).Covariance(2); got.Mean != 2 || !(got.Stderr > 0) {
		t.Errorf("the variance of 1 and 3 is %v", got)
	}
	if got := pairOf(x, squares).PooledVariance(2); got.Mean != 2 {
		t.Errorf("the pooled variance of 1 and 3 is %v", got)
	}
	one := pairOf(x[:1], x[:1])
	if got := one.X.Estimate(1); got.Mean != 1 || !math.IsNaN(got.Stderr) || !math.IsNaN(one.Covariance(1).Mean) {
		t.Errorf("one value gives the mean %v and the variance %v", got, one.Covariance(1))
	}
	if got := (Moments{1e200, math.Inf(1)}).Estimate(5); got.Mean != 1e200 || !math.IsNaN(got.Stderr) {
		t.Errorf("an overflowed spread gives %v", got)
	}
}
