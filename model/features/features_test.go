package features

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/mat"
)

func TestFamiliesMatchTheirFormulas(t *testing.T) {
	const n = 41
	for name, c := range map[string]struct {
		got     *mat.Dense
		d       int
		formula func(x, i float64) float64
	}{
		"polynomial": {Polynomial(n, 5), 6, math.Pow},
		"fourier":    {Fourier(n, 9), 10, func(x, i float64) float64 { return math.Cos(i * math.Pi * x) }},
		"rbf":        {RBF(n, 5, 0.1), 5, func(x, i float64) float64 { return math.Exp(-50 * (x - i/4) * (x - i/4)) }},
	} {
		want := build(n, c.d, func(s, i int) float64 { return c.formula(float64(s)/(n-1), float64(i)) })
		if !mat.EqualApprox(c.got, want, 1e-14) {
			t.Errorf("%s: got\n%v", name, mat.Formatted(c.got))
		}
	}
}

func TestAggregateSplitsEvenly(t *testing.T) {
	if got := Aggregate(5, 2); !mat.Equal(got, mat.NewDense(5, 2, []float64{1, 0, 1, 0, 1, 0, 0, 1, 0, 1})) {
		t.Errorf("got\n%v", mat.Formatted(got))
	}
}

func TestRandomIsSeededAndScaled(t *testing.T) {
	const n, d = 4000, 5
	m := Random(n, d, 1)
	if !mat.Equal(m, Random(n, d, 1)) || mat.Equal(m, Random(n, d, 2)) {
		t.Error("the seed does not decide the features")
	}
	// The square of a uniform variable of variance 1/d has variance 0.8/d².
	if norm := mat.Norm(m, 2); math.Abs(norm*norm/n-1) > 4*math.Sqrt(0.8/(n*d)) {
		t.Errorf("E‖φ‖² is %v, not 1", norm*norm/n)
	}
}
