package estimators

import (
	"math"
	"math/rand/v2"
	"strconv"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"
)

func TestCritical(t *testing.T) {
	for _, c := range []struct {
		intervals, samples int
		want               float64
	}{{1, 1e9, 1.96}, {1, 11, 2.2282}, {50, 1e9, 3.2906}, {1, 2, 12.7063}} {
		if got := Critical(0.05, c.intervals, c.samples); got != c.want {
			t.Errorf("%+v: got %v", c, got)
		}
	}
}

func TestCriticalLeavesTheRightTail(t *testing.T) {
	for samples := 2; samples < 1e7; samples += 1 + samples/2 {
		for intervals := 1; intervals <= 1e7; intervals *= 10 {
			tail := distuv.StudentsT{Sigma: 1, Nu: float64(samples - 1)}.Survival(Critical(1e-3, intervals, samples))
			if ratio := 2 * tail * float64(intervals) / 1e-3; math.Abs(ratio-1) > 0.002 {
				t.Errorf("%d intervals of %d samples miss %v times as often as asked", intervals, samples, ratio)
			}
		}
	}
}

func noisy(r *rand.Rand, truth []float64, stderr float64) []Estimate {
	curve := make([]Estimate, len(truth))
	for i, v := range truth {
		curve[i] = Estimate{Mean: v + stderr*r.NormFloat64(), Stderr: stderr}
	}
	return curve
}

// A flat curve is the hardest case: the largest of its points is mostly noise.
func TestPeakIntervalCoversAndPointwiseOneDoesNot(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	const trials = 1000
	var covered, pointwise, resolved int
	for range trials {
		p := FindPeak(noisy(r, make([]float64, 64), 1), 1e6, 0)
		if p.Low == 0 {
			covered++
		}
		if p.Value < 1.96*p.Stderr {
			pointwise++
		}
		if p.Resolved() {
			resolved++
		}
	}
	if covered < 0.93*trials || pointwise > trials/10 || resolved > 0 {
		t.Errorf("of %d: %d covered, %d by a pointwise interval, %d resolved", trials, covered, pointwise, resolved)
	}
}

func TestRoundingIsNotResolved(t *testing.T) {
	curve := []Estimate{{Mean: 0}, {Mean: 1e-16}}
	if FindPeak(curve, 100, 1e-14).Resolved() || !FindPeak(curve, 100, 1e-18).Resolved() {
		t.Error("only an error above rounding is resolved")
	}
}

func powerLaw(order, relativeNoise float64, r *rand.Rand) []Point {
	var points []Point
	for alpha := 0.125; alpha > 1e-3; alpha /= 2 {
		size := 3 * math.Pow(alpha, order)
		points = append(points, Point{alpha, size * (1 + relativeNoise*r.NormFloat64()), size * relativeNoise})
	}
	return points
}

func TestOrderIntervalCovers(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	const trials = 1000
	var covered, control int
	for range trials {
		fit, _ := FitOrder(powerLaw(1, 0.05, r))
		if fit.Low <= 1 && 1 <= fit.High {
			covered++
		}
		if fit.Low <= 1.1 && 1.1 <= fit.High {
			control++
		}
	}
	if covered < 0.93*trials || covered > 0.97*trials || control > trials/10 {
		t.Errorf("of %d: %d cover the order, %d a wrong one", trials, covered, control)
	}
}

func TestVerdicts(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 6))
	bending := powerLaw(0.2, 0, r)
	bending[6].Error = bending[5].Error / 2
	for name, c := range map[string]struct {
		points     []Point
		asymptotic float64
		want       Verdict
	}{
		"the expected order": {powerLaw(1, 0.01, r), 1, Consistent},
		"a higher order":     {powerLaw(2, 0.01, r), 1, Consistent},
		"a lower order":      {powerLaw(0.5, 0.01, r), 1, Inconsistent},
		"a coarse grid":      {powerLaw(0.5, 0.01, r), 1e-4, Unresolved},
		"a steeper end":      {bending, 1, Unresolved},
	} {
		if fit, _ := FitOrder(c.points); fit.Verdict(1, c.asymptotic) != c.want {
			t.Errorf("%s: %+v is not %s", name, fit, c.want)
		}
	}
	fit, _ := FitOrder(powerLaw(2, 0, r))
	if len(fit.Points) != MaxPoints || fit.Points[0].Alpha != 0x1p-9 || math.Abs(fit.Constant(2)-3) > 1e-12 {
		t.Errorf("fit %+v has the constant %v", fit, fit.Constant(2))
	}
	if _, ok := FitOrder(bending[:2]); ok {
		t.Error("two points gave an order")
	}
}

func TestAgreementAllowsForTheCountAndCatchesABias(t *testing.T) {
	r := rand.New(rand.NewPCG(7, 8))
	truth := make([]float64, 5000)
	var a Agreement
	a.Compare(strconv.Itoa, noisy(r, truth, 1), truth, 1e4, 0)
	a.Compare(strconv.Itoa, []Estimate{{Mean: 12, Stderr: 1}}, truth, 8, 0)
	if worst := a.Worst(); a.Count != 5001 || worst.Size < 3 || worst.Size > worst.Limit {
		t.Errorf("unbiased: %+v of %d", worst, a.Count)
	}
	a.Compare(strconv.Itoa, []Estimate{{Mean: math.NaN()}, {Mean: 7, Stderr: 1}}, truth, 1e4, 0)
	if worst := a.Worst(); a.Count != 5002 || worst.Where != "1" || worst.Size <= worst.Limit {
		t.Errorf("biased: %+v of %d", worst, a.Count)
	}
}
