package exact

import (
	"math"
	"testing"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/algorithm"
	"github.com/tdsde/tdsde/model/diffusion"
	. "github.com/tdsde/tdsde/model/exact/testdata/fixture" //nolint:revive // they read as local helpers
	"github.com/tdsde/tdsde/model/internal/linalg"
	"github.com/tdsde/tdsde/model/vec"
)

func biasOn(t testing.TB, r Request, process model.Process, mesh model.Mesh) [][]float64 {
	t.Helper()
	bias, err := SchemeBias(t.Context(), r, process, mesh)
	if err != nil {
		t.Fatal(err)
	}
	return bias
}

// The error of the nodes is αh⁴, and that of the noise's own noise α²h².
func TestTheBiasOfAVarianceFallsWithItsOrder(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		process      model.Process
		alpha, order float64
	}{{diffusion.OU, 0x1p-6, 4}, {model.SDE, 0x1p-24, 4}, {model.SDE, 0x1p-2, 2}} {
		r := request(t, ThreeState(t), c.alpha, 2, "var(theta1)")
		r.Steps = []int{0, r.recording().Last()}
		pieces := map[float64]int{4: 4, 2: 64}[c.order]
		coarse := biasOn(t, r, c.process, model.Mesh{Steps: r.Steps, Pieces: []int{pieces}})[0][1]
		fine := biasOn(t, r, c.process, model.Mesh{Steps: r.Steps, Pieces: []int{2 * pieces}})[0][1]
		if order := math.Log2(coarse / fine); !(math.Abs(order-c.order) < 0.2) {
			t.Errorf("%s at α = %g: the bias falls from %g to %g, with the order %.2f", c.process, c.alpha, coarse,
				fine, order)
		}
	}
}

func TestOnlyAnAffordablePolynomialHasAKnownBias(t *testing.T) {
	t.Parallel()
	r := request(t, ThreeState(t), 0x1p-8, 8, "theta1", "abs(theta1)", "sqerr")
	mesh := model.NewMesh(r.Steps, 64)
	if bias := biasOn(t, r, model.SDE, mesh); vec.Largest(bias[0]) != 0 || !math.IsNaN(bias[1][1]) ||
		!(vec.Largest(bias[2]) > 0) {
		t.Errorf("the biases are %g, %g and %g", vec.Largest(bias[0]), bias[1][1], vec.Largest(bias[2]))
	}
	r.Budget = SchemeBiasCost(r, model.SDE, 2, mesh) / 2
	if bias := biasOn(t, r, model.SDE, mesh); vec.Largest(bias[0]) != 0 || !math.IsNaN(bias[2][1]) {
		t.Errorf("over the budget the biases are %g and %g", vec.Largest(bias[0]), bias[2][1])
	}
}

func TestAMeshWithoutTheStartOfAnAverageIsRefused(t *testing.T) {
	t.Parallel()
	s := Varied(t, algorithm.TD{}, model.Setup{Iterate: model.Average, AverageFrom: 0.5})
	r := request(t, s, 0x1p-4, 4, "sqerr")
	r.Steps = []int{0, 32, 64}
	if bias := biasOn(t, r, model.SDE, model.NewMesh(r.Steps, 2))[0][2]; !(math.Abs(bias) < 1e-5) {
		t.Errorf("with the start, the bias is %g", bias)
	}
	r.Steps = []int{0, 64}
	if bias, err := SchemeBias(t.Context(), r, model.SDE, model.NewMesh(r.Steps, 2)); err == nil {
		t.Errorf("without it, the bias is given as %v", bias)
	}
}

// Under a schedule the drift of an average is not exact, so even the ODE and a mean have a bias.
func TestTheMeansBiasUnderASchedule(t *testing.T) {
	t.Parallel()
	s := Varied(t, algorithm.TD{}, model.Setup{Iterate: model.Average, AverageFrom: 0.25,
		Schedule: model.Schedule{Power: 0.7, Time: 1}})
	r := request(t, s, 0x1p-7, 8, "theta1")
	r.Models, r.Steps = []model.Process{diffusion.ODE, diffusion.Corrected}, []int{0, 256, 1024}
	solution, mesh := solved(t, r), model.NewMesh(r.Steps, 128)
	for _, process := range r.Models {
		// The scheme's mean, by the matrices that the simulation uses.
		biasWith := func(tilted bool) float64 {
			x, drift := append([]float64{1}, s.Diffusion(process, r.Alpha).Initial...), s.Generator(process, r.Alpha)
			for i := range mesh.Pieces {
				if r.Steps[i] == s.AverageStart(r.recording().Last()) {
					clear(x[1+s.Moving():])
				}
				splitting := s.Splitting(r.Alpha, mesh, i)
				for kick := range splitting.Kicks() + 1 {
					span := splitting.Drift(kick)
					if !tilted {
						span.TimeTilt = 0
					}
					x = linalg.Apply(model.Flow(drift.Exponent(span), 1), x)
				}
			}
			last := r.recording().Last()
			return s.Readout(r.Alpha, last, last).Apply(x[1:])[0] - final(solution.Means[process][0])
		}
		bias, plain := biasWith(true), biasWith(false)
		if got := biasOn(t, r, process, mesh)[0][2]; math.Abs(bias) < 1e-10 || math.Abs(got-bias) > 1e-12 {
			t.Errorf("%s: the bias is given as %g, and is %g", process, got, bias)
		}
		if math.Abs(bias) > math.Abs(plain)/100 {
			t.Errorf("%s: Magnus's second term takes the bias only from %g to %g", process, plain, bias)
		}
	}
}

// Under a schedule that counts steps, the gap of `corrected` is of order α². The bias must fall as fast on a
// mesh that stays the same.
func TestTheMeansBiasIsOfSecondOrderInTheStepsize(t *testing.T) {
	t.Parallel()
	s := Varied(t, algorithm.TD{}, model.Setup{Iterate: model.Average, Schedule: model.Schedule{Power: 0.6, Steps: 10}})
	biasAt := func(alpha float64) float64 {
		r := request(t, s, alpha, 48*alpha, "theta1")
		r.Steps = []int{0, 48}
		return biasOn(t, r, diffusion.Corrected, model.NewMesh(r.Steps, 12))[0][1]
	}
	coarse, fine := biasAt(0x1p-11), biasAt(0x1p-12)
	if order := math.Log2(math.Abs(coarse / fine)); !(order > 1.9) {
		t.Errorf("the bias falls from %g to %g, with the order %.2f", coarse, fine, order)
	}
}
