package estimators

import (
	"math"
	"math/rand/v2"
	"strconv"
	"testing"

	"gonum.org/v1/gonum/floats"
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
		points = append(points,
			Point{Alpha: alpha, Error: size * (1 + relativeNoise*r.NormFloat64()), Stderr: size * relativeNoise})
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
		fit, _ := FitOrder(c.points)
		if verdict, _ := fit.Judge(1, c.asymptotic); verdict != c.want {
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

// An error of α(1 − α/root) has order 1, and any local slope at all near its root.
func TestTermsThatCancelRefuteNothing(t *testing.T) {
	flat := 0
	for root := 1e-4; root < 1; root *= 1.003 {
		var points []Point
		for alpha := 0.125; alpha > 5e-3; alpha /= 2 {
			points = append(points, Point{Alpha: alpha, Error: alpha * math.Abs(1-alpha/root)})
			fit, ok := FitOrder(points)
			if !ok {
				continue
			}
			if verdict, _ := fit.Judge(1, 1); verdict == Inconsistent {
				t.Fatalf("refuted with the root at %g: %+v", root, fit)
			}
			if last, _ := fit.lastSlope(); fit.High < 1-Slack && last < 1-Slack {
				flat++
			}
		}
	}
	if flat == 0 {
		t.Error("no case was flat enough to mislead a rule that ignores the bend")
	}
}

func TestOnlyNoiseAsksForMoreSamples(t *testing.T) {
	r := rand.New(rand.NewPCG(9, 10))
	exact := func(f func(alpha float64) float64) (points []Point) {
		for alpha := 0.125; alpha > 5e-3; alpha /= 2 {
			points = append(points, Point{Alpha: alpha, Error: f(alpha)})
		}
		return points
	}
	for name, c := range map[string]struct {
		points        []Point
		refutableFrom float64
		want          Doubt
	}{
		"wide":       {powerLaw(0.78, 0.1, r), 1, Noisy},
		"coarse":     {powerLaw(0.5, 0.001, r), 1e-4, Coarse},
		"rising":     {exact(func(a float64) float64 { return a / (1 + a/0.02) }), 1, Bending},
		"flattening": {exact(func(a float64) float64 { return a*a + 3e-4 }), 1, Bending},
	} {
		fit, _ := FitOrder(c.points)
		if verdict, doubt := fit.Judge(1, c.refutableFrom); verdict != Unresolved || doubt != c.want {
			t.Errorf("%s: %s with the doubt %d, want %d", name, verdict, doubt, c.want)
		}
	}
}

func TestABiasWidensThePeakAndNoSamplesResolveIt(t *testing.T) {
	points := []Estimate{{Mean: 0.5, Stderr: 0.001}, {Mean: -1, Stderr: 0.001}}
	p := Curve{Points: points, Samples: 1e6, Shift: []float64{0, -0.6}, Rise: []float64{2, 0}}.Peak()
	if p.Value != 1 || p.Low > 0.5 || p.High < 2.5 || p.Resolved() || p.Grown(1, 1e6).Resolved() {
		t.Errorf("got %+v", p)
	}
}

func TestAProportionCoversNearZero(t *testing.T) {
	const n = 1000
	for _, p := range []float64{1e-5, 2e-4, 1e-3, 3e-3, 0.01, 0.3, 0.999} {
		var covered, symmetric, plain float64
		for count := range n + 1 {
			chance, i := distuv.Binomial{N: n, P: p}.Prob(float64(count)), Proportion(count, n)
			if i.Low <= p && p <= i.High {
				covered += chance
			}
			if math.Abs(i.Mean-p) <= 1.96*i.Stderr {
				symmetric += chance
			}
			if math.Abs(i.Mean-p) <= 1.96*math.Sqrt(i.Mean*(1-i.Mean)/n) {
				plain += chance
			}
		}
		if covered < 0.95 || symmetric < 0.95 || p <= 1e-3 && plain > 0.7 {
			t.Errorf("p = %g: covered %.3f, by the standard error %.3f, by the plain one %.3f", p, covered, symmetric,
				plain)
		}
	}
}

// normalLaw returns the law of a normal sample with the given mean, on a grid.
func normalLaw(r *rand.Rand, mean float64) Law {
	const n = 4000
	law := Law{CDF: make([]float64, 129), Samples: n}
	for range n {
		law.CDF[min(max(int(math.Ceil(16*(r.NormFloat64()+mean)))+64, 0), 128)] += 1 / float64(n)
	}
	floats.CumSum(law.CDF, law.CDF)
	return law
}

func TestADistanceAllowsForItsOwnNoise(t *testing.T) {
	r := rand.New(rand.NewPCG(11, 12))
	const trials, shift = 300, 0.3
	truth := 2*distuv.UnitNormal.CDF(shift/2) - 1
	var naive, covered, resolved int
	var excess, stated float64
	for range trials {
		same := Kolmogorov(normalLaw(r, 0), normalLaw(r, 0))
		if LargestDistance([]Distance{same}).Resolved() {
			t.Fatalf("two samples of one law are %+v apart", same)
		}
		if same.Mean > 1.96*same.Stderr {
			naive++
		}
		p := LargestDistance([]Distance{Kolmogorov(normalLaw(r, 0), normalLaw(r, shift))})
		if p.Low <= truth && truth <= p.High {
			covered++
		}
		if p.Resolved() {
			resolved++
		}
		excess, stated = excess+p.Value-truth, stated+p.Lift
	}
	if naive < trials/5 || covered < 0.95*trials || resolved < 0.95*trials || excess > stated || excess < stated/4 {
		t.Errorf("of %d: %d naive alarms, %d covered, %d resolved; a bias of %g, stated as %g", trials, naive, covered,
			resolved, excess, stated)
	}
}
