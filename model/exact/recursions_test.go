package exact

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/algorithm"
	"github.com/tdsde/tdsde/model/cost"
	"github.com/tdsde/tdsde/model/diffusion"
	. "github.com/tdsde/tdsde/model/exact/testdata/fixture" //nolint:revive // they read as local helpers
	"github.com/tdsde/tdsde/model/internal/numeric"
)

func (v variation) system(t testing.TB) *model.System {
	p := ThreeState(t).Source.Problem
	if v.name == "off-policy" {
		p.OffPolicy = true
		for e := range p.Outcomes {
			p.Outcomes[e].Ratio, p.Outcomes[e].Probability = 3*p.Outcomes[e].Probability, 1./3
		}
	}
	v.setup.Initial = []float64{-1, 1}
	return SystemOf(t, p, v.algorithm, v.setup)
}

func TestEveryRecursionMatchesReference(t *testing.T) {
	t.Parallel()
	for _, v := range variations {
		r := request(t, v.system(t), 0x1p-5, 4, "theta1", "var(theta1)")
		means := solved(t, r).Means
		for process, want := range v.atStep128 {
			for i, test := range r.Tests {
				Near(t, final(means[process][i])+test.Offset, want[i], 1e-9, v.name, process, test.Name,
					means[process][i].Reason)
			}
		}
	}
}

func TestEveryRecursionHasItsStationaryBiasAndFloor(t *testing.T) {
	t.Parallel()
	const alpha = 1e-7
	for _, v := range variations {
		if s := v.system(t); v.bias != 0 {
			Near(t, StationaryBias(s)[0], v.bias, 1e-9, v.name)
			for _, process := range []model.Process{model.TD, diffusion.Corrected} {
				values := stationaryOf(t, s.Base, process, alpha, "err1", "var(theta1)")
				Near(t, values[0].Value, alpha*v.bias, 1e-5, v.name, process, values[0].Reason)
				Near(t, values[1].Value, alpha*s.Sigma().At(0, 0), 1e-5, v.name, process, values[1].Reason)
			}
		}
	}
}

func TestEveryRecursionEndsAtItsStationaryValues(t *testing.T) {
	t.Parallel()
	SkipIfShort(t)
	texts := []string{"theta1", "sqerr", "var(theta2)"}
	for _, v := range variations[:6] {
		r := request(t, v.system(t), 0x1p-5, 1024, texts...)
		r.Models = []model.Process{model.SDE}
		for process, curves := range solved(t, r).Means {
			for i, want := range stationaryOf(t, r.System, process, r.Alpha, texts...) {
				if process == model.TD || i > 0 {
					Near(t, final(curves[i]), want.Value, 1e-8, v.name, process, texts[i], want.Reason,
						curves[i].Reason)
				}
			}
		}
	}
}

// checkOrders checks the SDE's weak error on θ₁ over α, and the gap in its variance at t = 1/4 over α².
func checkOrders(t *testing.T, s *model.System, alpha, mean, variance float64) {
	t.Helper()
	r := request(t, s, alpha, 8, "theta1", "var(theta1)")
	r.Models = []model.Process{model.SDE}
	solution, early := solved(t, r), slices.Index(r.Steps, r.recording().Last()/32)
	Near(t, solution.Errors[model.SDE][0].Max/alpha, mean, 3e-3)
	Near(t, (solution.Means[model.SDE][1].Values[early]-solution.Means[model.TD][1].Values[early])/alpha/alpha,
		variance, 3e-3)
}

func TestOrdersWithATrace(t *testing.T) {
	t.Parallel()
	checkOrders(t, Varied(t, algorithm.TD{Lambda: 0.8}, model.Setup{}), 0x1p-16, 1.885, 33.4)
}

func TestTheErrorOfAnAverage(t *testing.T) {
	t.Parallel()
	const alpha = 0.125
	for _, c := range []struct {
		iterate model.Iterate
		steps   float64
		want    map[model.Process]float64
	}{
		{model.Average, 1e3, map[model.Process]float64{model.TD: 4.01e-2, model.SDE: 3.24e-2,
			diffusion.Corrected: 4.36e-2}},
		{model.Average, 1e6, map[model.Process]float64{model.TD: 1.03e-2, model.SDE: 3.42e-5,
			diffusion.Corrected: 1.04e-2}},
		{model.Extrapolated, 1e3, map[model.Process]float64{model.TD: 3.15e-2}},
		{model.Extrapolated, 1e6, map[model.Process]float64{model.TD: 1.35e-4}},
	} {
		r := request(t, Varied(t, algorithm.TD{}, model.Setup{Iterate: c.iterate, AtFixedPoint: true}), alpha,
			alpha*c.steps, "sqerr")
		r.Models, r.Budget = []model.Process{model.SDE, diffusion.Corrected}, cost.Second
		means := solved(t, r).Means
		for process, want := range c.want {
			Near(t, final(means[process][0]), want, 5e-3, c.iterate, c.steps, process, means[process][0].Reason)
		}
	}
}

func TestSchedules(t *testing.T) {
	t.Parallel()
	SkipIfShort(t)
	checkOrders(t, Varied(t, algorithm.TD{}, model.Setup{Schedule: model.Schedule{Power: 0.7, Time: 2}}), 0x1p-9, 0.229,
		3.50)
	const last = 400_000
	for schedule, want := range map[model.Schedule]float64{{Power: 0.7, Time: 2}: 4.697, {Power: 1, Time: 8}: 5.9652} {
		r := request(t, Varied(t, algorithm.TD{}, model.Setup{Schedule: schedule}), 0.25, 0.25*last, "sqerr")
		r.Models = nil
		Near(t, final(solved(t, r).Means[model.TD][0])/schedule.Stepsize(r.Alpha, last), want, 1e-4, schedule)
	}
}

func TestSkewness(t *testing.T) {
	t.Parallel()
	const alpha = 0x1p-20
	r := request(t, ThreeState(t), alpha, 8, "skew(theta1)")
	solution, early := solved(t, r), slices.Index(r.Steps, r.recording().Last()/4)
	for process, want := range map[model.Process][2]float64{
		model.TD: {0.25, 0.86}, model.SDE: {-0.59, -0.37}, diffusion.Corrected: {-0.59, -0.37},
		diffusion.IID: {-0.06, 0.70}, diffusion.OU: {0, 0},
	} {
		curve := solution.Means[process][0]
		got := []float64{curve.Values[early] / math.Sqrt(alpha), final(curve) / math.Sqrt(alpha)}
		if floats.Distance(got, want[:], math.Inf(1)) > 0.006 {
			t.Errorf("%s: got %v, want %v", process, got, want)
		}
	}
	if weak := solution.Errors[model.SDE][0]; weak.Step < r.recording().Last()/4 ||
		!(weak.Max >= 1.22*math.Sqrt(alpha)) {
		t.Errorf("%+v", weak)
	}
	if weak := solution.Errors[diffusion.ODE][0]; weak.Reason != (Reason{Kind: NoSpread, Process: diffusion.ODE}) ||
		!math.IsNaN(weak.Max) {
		t.Errorf("%+v", weak)
	}
}

func TestPredictionsForEveryRecursion(t *testing.T) {
	t.Parallel()
	SkipIfShort(t)
	late := variation{name: "late average under a schedule", algorithm: algorithm.TDC{Eta: 1}}
	late.setup = model.Setup{Iterate: model.Average, AverageFrom: 0.5, Schedule: model.Schedule{Power: 0.6, Time: 1}}
	for _, v := range append(slices.Clone(variations), late) {
		alpha := 0x1p-9
		if v.setup.Schedule.Constant() {
			alpha = 0x1p-13
		}
		r := request(t, v.system(t), alpha, 2, "theta1", "var(theta1)")
		r.Models = []model.Process{model.SDE}
		means := solved(t, r).Means
		covariances, err := PredictCovariance(t.Context(), r, [][2]int{{0, 0}})
		if err != nil {
			t.Fatal(err)
		}
		last := len(r.Steps) - 1
		Near(t, r.Alpha*predictedGaps(t, r)[0][last], final(means[model.TD][0])-final(means[model.SDE][0]), 0.03,
			v.name, "gap")
		Near(t, r.Alpha*covariances[last][0], final(means[model.SDE][1]), 0.02, v.name, "variance")
	}
}

func TestAnUnstableMeanHasMomentsButNoFloor(t *testing.T) {
	t.Parallel()
	p := ChainOf(Flips(0.3), [][]float64{{0}, {0}}, 0, 0)
	p.Recursion = &model.Recursion{
		A: []*mat.Dense{mat.NewDense(1, 1, []float64{-1}), mat.NewDense(1, 1, []float64{0.5})},
		B: mat.NewDense(2, 1, []float64{1, 0}),
	}
	s := SystemOf(t, p, algorithm.Linear{}, model.Setup{})
	errorAt := func(alpha float64) float64 {
		return solved(t, request(t, s, alpha, 8, "theta1")).Errors[model.SDE][0].Max
	}
	Near(t, errorAt(0x1p-20)/errorAt(0x1p-21), 2, 1e-4)
	for _, process := range diffusion.Processes() {
		if v := stationaryOf(t, s, process, 0.01, "sqerr")[0]; v.Reason.Kind != Unstable ||
			limitOf(t, s, process, 2) != 0 {
			t.Errorf("%s: %v", process, v)
		}
	}
}

// Just under its limit a second moment settles, and just over it it does not.
// With A(s) = b(s) = ±1 the mean A is 0, and 1 − θ is a product of factors 1 ∓ α. For the SDE it is a geometric
// Brownian motion, whose variance is exp(αΓt) − 1.
func TestAVarianceIsKnownWhereTheMeanDoesNotMove(t *testing.T) {
	t.Parallel()
	const alpha, steps, flip = 0x1p-4, 16, 0.3
	const gamma = (1 - flip) / flip
	p := ConstantFeature(flip, 0)
	p.Features, p.Recursion = nil, &model.Recursion{
		A: []*mat.Dense{mat.NewDense(1, 1, []float64{1}), mat.NewDense(1, 1, []float64{-1})},
		B: mat.NewDense(2, 1, []float64{1, -1}),
	}
	r := request(t, SystemOf(t, p, algorithm.Linear{}, model.Setup{}), alpha, 1, "var(theta1)")
	solution := solved(t, r)
	ofSDE, ofRecursion := solution.Means[model.SDE][0].Values, solution.Means[model.TD][0].Values
	Near(t, ofSDE[len(ofSDE)-1], math.Expm1(alpha*gamma*alpha*steps), 1e-12)
	Near(t, solution.Errors[model.SDE][0].Max, floats.Distance(ofSDE, ofRecursion, math.Inf(1)), 1e-12)
}

func TestLimitsOfEveryRecursion(t *testing.T) {
	t.Parallel()
	SkipIfShort(t)
	for _, v := range variations {
		s := v.system(t)
		if s.Base != s || !s.Schedule.Constant() || s.Update.Trace != nil {
			continue
		}
		limit := limitOf(t, s, model.TD, 2)
		for factor, grows := range map[float64]bool{0.99: false, 1.01: true} {
			r := request(t, s, factor*limit, 4096*limit, "sqerr")
			r.Models = nil
			curve := solved(t, r).Means[model.TD][0]
			if growth := final(curve) / curve.Values[len(r.Steps)/2]; !(growth < 1.1) != grows {
				t.Errorf("%s at %g of the limit %g: the growth is %g", v.name, factor, limit, growth)
			}
		}
	}
}

// Off policy the follow-on trace here has no moments past order 4, so only a short run can be truncated.
func TestAHeavyTraceIsNotTruncated(t *testing.T) {
	t.Parallel()
	s := variation{name: "off-policy", algorithm: algorithm.ETD{}}.system(t)
	curveAfter := func(steps float64) Curve {
		return solved(t, request(t, s, 0x1p-5, 0x1p-5*steps, "var(theta1)")).Means[model.TD][0]
	}
	if curve := curveAfter(4); !numeric.Finite(final(curve)) {
		t.Errorf("after 4 steps: %v", curve)
	}
	for _, steps := range []float64{512, 1e6} {
		if curve := curveAfter(steps); curve.Reason.Kind != NotTruncated || !math.IsNaN(final(curve)) {
			t.Errorf("after %g steps: %v", steps, curve)
		}
	}
}
