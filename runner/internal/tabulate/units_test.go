package tabulate_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/runner"
	"github.com/tdsde/tdsde/runner/experiment"
	"github.com/tdsde/tdsde/runner/tables"
)

// units are the powers of two by which the rewards and the features are scaled.
type units struct{ reward, feature int }

func scaledRun(t *testing.T, seed uint64, u units, settings ...string) *tables.Set {
	t.Helper()
	r := rand.New(rand.NewPCG(seed, 0))
	const n = 3
	p := &model.Problem{States: n, Features: mat.NewDense(n, 2, nil)}
	p.Features.Apply(func(int, int, float64) float64 { return math.Ldexp(r.NormFloat64(), u.feature) }, p.Features)
	for from := range n {
		for to, probability := range []float64{0.625, 0.25, 0.125} {
			p.Outcomes = append(p.Outcomes, model.Outcome{
				From: from, To: (from + to) % n, Probability: probability, Discount: 0.5,
				Reward: math.Ldexp(r.NormFloat64(), u.reward), RewardStd: math.Ldexp(0.5, u.reward),
			})
		}
	}
	e, err := experiment.FromProblem(p, []byte("{paths: 64, floor: 64, keep_paths: 1}"), settings...)
	if err != nil {
		t.Fatalf("%+v: %v", u, err)
	}
	set, err := runner.Run(t.Context(), e, runner.Options{})
	if err != nil {
		t.Fatalf("%+v: %v", u, err)
	}
	return set
}

// exponent returns the power of two by which a column scales. θ goes as reward/feature, and α and time as 1/feature².
func (u units) exponent(row reflect.Value, column string) int {
	theta, alpha := u.reward-u.feature, -2*u.feature
	value := 2 * theta
	if test := row.FieldByName("Test"); test.IsValid() {
		switch name := test.String(); {
		case strings.HasPrefix(name, "skew"), strings.HasPrefix(name, "law"):
			value = 0
		case strings.HasPrefix(name, "theta"), strings.HasPrefix(name, "abs"):
			value = theta
		}
	}
	if scale, listed := map[string]int{
		"Alpha": alpha, "Time": alpha, "AlphaMin": alpha, "AlphaMax": alpha, "AlphaNeeded": alpha,
		"Horizon": alpha, "DecayRate": -alpha, "PaperAlpha0": alpha,
		"TDStabilityLimit": alpha, "SDEStabilityLimit": alpha, "AsymptoticStepsize": alpha, "X": theta,
		"FloorPerAlpha": 2*theta - alpha, "ValueFloorPerAlpha": 2*u.reward - alpha,
		"ApproximationError": 2 * u.reward, "AverageVariance": 2 * theta,
	}[column]; listed {
		return scale
	}
	switch row := row.Interface().(type) {
	case tables.Rate:
		if column == "Constant" {
			return value - int(row.Expected*float64(alpha))
		}
		return 0
	case tables.Problem:
		return 0
	case tables.Trajectory:
		return theta
	}
	return value
}

// difference returns where a table is not the scaled one, or "". Notes hold numbers, and are left out.
func (u units) difference(plain, scaled any) string {
	a, b := reflect.ValueOf(plain), reflect.ValueOf(scaled)
	if a.Len() != b.Len() {
		return fmt.Sprintf("%T has %d rows, and not %d", plain, b.Len(), a.Len())
	}
	for i := range a.Len() {
		for field := range a.Index(i).Type().Fields() {
			x := reflect.Indirect(a.Index(i).FieldByIndex(field.Index))
			y := reflect.Indirect(b.Index(i).FieldByIndex(field.Index))
			same := x.IsValid() == y.IsValid()
			switch {
			case !same, !x.IsValid(), field.Name == "Note", field.Name == "CheckWhere", field.Name == "Swept":
			case x.Kind() == reflect.Float64:
				back := math.Ldexp(y.Float(), -u.exponent(a.Index(i), field.Name))
				same = math.Abs(back-x.Float()) <= 1e-6*math.Abs(x.Float())+1e-9
			default:
				same = x.Equal(y)
			}
			if !same {
				return fmt.Sprintf("%T, %s of %+v: %v became %v", plain, field.Name, a.Index(i), x, y)
			}
		}
	}
	return ""
}

func TestUnitsDoNotMatter(t *testing.T) {
	t.Parallel()
	cases := [][]string{
		nil,
		{"start=1", "models=[sde, corrected]", "tests=[abs(theta1), skew(theta1), law(theta2)]", "floor=false"},
		{"algorithm={kind: td, lambda: 0.5}", "iterate=average", "models=[sde]", "floor=false", "tests=[theta1]"},
	}
	for seed, settings := range cases {
		plain := scaledRun(t, uint64(seed), units{}, settings...)
		r := rand.New(rand.NewPCG(uint64(seed), 1))
		for _, u := range []units{{60, -60}, {-60, 60}, {r.IntN(121) - 60, r.IntN(121) - 60}}[min(seed, 2):] {
			scaled := scaledRun(t, uint64(seed), u, settings...)
			for _, pair := range [][2]any{
				{plain.Problems, scaled.Problems}, {plain.Moments, scaled.Moments}, {plain.Gaps, scaled.Gaps},
				{plain.WeakErrors, scaled.WeakErrors}, {plain.Rates, scaled.Rates}, {plain.Floors, scaled.Floors},
				{plain.Stationary, scaled.Stationary}, {plain.Covariances, scaled.Covariances},
				{plain.Trajectories, scaled.Trajectories}, {plain.Distributions, scaled.Distributions},
			} {
				if where := u.difference(pair[0], pair[1]); where != "" {
					t.Errorf("%v in the units %+v: %s", settings, u, where)
				}
			}
			if (units{u.reward + 1, u.feature}).difference(plain.Moments, scaled.Moments) == "" {
				t.Error("the wrong units fit too")
			}
		}
		if testing.Short() {
			break
		}
	}
}
