package noise_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/algorithm"
	"github.com/tdsde/tdsde/model/diffusion"
)

// ring has a noisy reward in each state, and random features. With more features than states, Γ is singular.
func ring(random *rand.Rand, states, features int) *model.Problem {
	p := &model.Problem{States: states, Features: mat.NewDense(states, features, nil)}
	p.Features.Apply(func(int, int, float64) float64 { return random.NormFloat64() }, p.Features)
	for from := range states {
		for jump, probability := range []float64{0.3, 0.5, 0.2} {
			p.Outcomes = append(p.Outcomes, model.Outcome{
				From:        from,
				To:          (from + jump) % states,
				Probability: probability,
				Reward:      random.NormFloat64(),
				RewardStd:   0.5,
				Discount:    0.8,
			})
		}
	}
	return p
}

func TestKicksFromTheTableHaveTheCovarianceAndAreNearlyNormal(t *testing.T) {
	t.Parallel()
	for seed := range uint64(12) {
		random := rand.New(rand.NewPCG(seed, 0))
		lambda := []float64{0, 0.7}[seed%2]
		features := 1 + random.IntN(7)
		if seed%6 == 0 {
			features = 41 // too many for the modes, so the table is made from the transitions
		}
		s, err := model.NewSystem(ring(random, 3+random.IntN(12), features), algorithm.TD{Lambda: lambda},
			model.Setup{})
		if err != nil {
			t.Fatal(err)
		}
		x := []float64{1}
		for range s.D {
			x = append(x, random.NormFloat64())
		}
		for _, process := range []model.Process{model.SDE, diffusion.IID, diffusion.OU} {
			table := s.Noise(process).KickTable()
			var kicks mat.VecDense
			kicks.MulVec(mat.NewDense(table.Count*s.D, table.Columns, table.Entries),
				mat.NewVecDense(table.Columns, x[:table.Columns]))
			byMap := mat.NewDense(table.Count, s.D, kicks.RawVector().Data)
			var covariance mat.Dense
			covariance.Mul(byMap.T(), byMap)
			covariance.Scale(1/float64(table.Count), &covariance)
			gamma := s.Noise(process).Covariance(x[1:])
			if !mat.EqualApprox(&covariance, gamma, 1e-9*mat.Trace(gamma)) {
				t.Errorf("seed %d, %s: the table's covariance is\n%v, and Γ is\n%v", seed, process,
					mat.Formatted(&covariance), mat.Formatted(gamma))
			}
			if size := s.Noise(process).KickTableSize(); float64(len(table.Entries)) > size {
				t.Errorf("seed %d, %s: the table has %d numbers, and not at most %g", seed, process, len(table.Entries),
					size)
			}
			kurtosis := 0.0
			for _, kick := range mat.Col(nil, 0, byMap) {
				kurtosis += math.Pow(kick*kick/gamma.At(0, 0), 2) / float64(table.Count)
			}
			// The modes alone, unrotated, would have over 10.
			if math.Abs(kurtosis-3) > 4*math.Sqrt(24/float64(table.Count)) {
				t.Errorf("seed %d, %s: the kurtosis is %g", seed, process, kurtosis)
			}
		}
	}
}
