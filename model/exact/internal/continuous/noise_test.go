package continuous

import (
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/diffusion"
	"github.com/tdsde/tdsde/model/exact/internal/poly"
	"github.com/tdsde/tdsde/model/exact/internal/rankone"
	. "github.com/tdsde/tdsde/model/exact/testdata/fixture" //nolint:revive // they read as local helpers
	"github.com/tdsde/tdsde/model/internal/linalg"
)

func TestBothFormsOfTheNoiseGiveTheCovariance(t *testing.T) {
	t.Parallel()
	setups := []model.Setup{{}, {Iterate: model.Extrapolated}, {Sampling: model.Sampling{Independent: true}}}
	for seed := range Cases(18) {
		r := Seeded(seed)
		s := System(t, RandomProblem(r, 6, 3, seed%4), model.Setup{})
		if other := RandomSystem(t, seed, Algorithms[seed%len(Algorithms)], model.Setup{}); other.Update.Trace == nil {
			s = RandomSystem(t, seed, other.Algorithm, setups[seed/2%len(setups)])
		}
		e := make([]float64, s.D)
		for i := range e {
			e[i] = r.NormFloat64()
		}
		for _, name := range []model.Process{model.SDE, diffusion.IID} {
			q, n := New(rankone.Whole(s)), s.Noise(name)
			want := linalg.Pack(nil, n.Covariance(e))
			for _, noise := range []MeanCovariance{q.tabulatedNoise(n), q.newChainNoise(n.Markov).apply} {
				got := make([]float64, len(want))
				if noise(got, poly.New(s.D, 2).At(e)); !floats.EqualApprox(got, want, 1e-10) {
					t.Errorf("seed %d, %s: got %v, want %v", seed, name, got, want)
				}
			}
		}
	}
}
