package model_test

import (
	"testing"

	"gonum.org/v1/gonum/mat"

	. "github.com/tdsde/tdsde/model" //nolint:revive // the tests read as if inside the package
	"github.com/tdsde/tdsde/model/algorithm"
	"github.com/tdsde/tdsde/model/diffusion"
	"github.com/tdsde/tdsde/model/internal/linalg"
)

// references are for the three-state problem from θ₀ = (−1, 1), to 12 digits. None was printed by this package.
// They were computed beforehand by another program, which is not in the repository. testdata/reference.py computes
// them all again in NumPy, and agrees to 1e-11. It types each rule from the manual, and sums Γ and C over
// 600 lags where this package solves a Poisson equation.
//
// bias is A⁻¹Cx*, and average is A⁻¹ΓA⁻ᵀ. Off policy the behaviour goes to each state with probability 1/3.
var references = []struct {
	algorithm                                 Algorithm
	sampling                                  Sampling
	offPolicy                                 bool
	thetaStar, a, gamma, sigma, bias, average []float64
	corrected                                 float64 // that model's mean of θ₁ at α = 1/32, step 128
}{
	{
		algorithm: algorithm.TD{Lambda: 0.8},
		thetaStar: []float64{2.60712810678, -0.732347220291},
		a:         []float64{0.456583158592, -0.13762362789, -0.130619816118, 0.402590267542},
		gamma:     []float64{5.98227132516, -2.23920127122, -2.23920127122, 2.47553042867},
		sigma:     []float64{6.17768592183, -1.23894649647, -1.23894649647, 2.67252921277},
		bias:      []float64{-1.80661036905, 1.90038368696},
		average:   []float64{27.9374580406, 0.664868243008, 0.664868243008, 12.7641540616},
		corrected: 2.05719153983,
	},
	{
		algorithm: algorithm.GTD2{Eta: 2},
		thetaStar: []float64{2.45054225879, -0.952100473697, 0, 0},
		a: []float64{
			0, 0, -0.276123076923, 0.107630769231,
			0, 0, 0.127938461538, -0.297415384615,
			0.552246153846, -0.255876923077, 1.11384615385, -0.258461538462,
			-0.215261538462, 0.594830769231, -0.258461538462, 0.886153846154,
		},
		gamma: []float64{
			0, 0, 0, 0,
			0, 0, 0, 0,
			0, 0, 7.47197976862, -4.35787174365,
			0, 0, -4.35787174365, 4.7834820623,
		},
		sigma: []float64{
			1.40453010051, -0.730980478754, 0.0373985463605, 0.0959446984104,
			-0.730980478754, 1.23631701196, -0.103343152979, -0.0444548758625,
			0.0373985463605, -0.103343152979, 2.96522492101, -1.49379742015,
			0.0959446984104, -0.0444548758625, -1.49379742015, 2.31646930393,
		},
		bias: []float64{-0.317867142484, -0.131099414769, -1.43480219719, 1.49571688837},
		average: []float64{
			21.8098898528, -0.520111980791, 0, 0,
			-0.520111980791, 10.286681144, 0, 0,
			0, 0, 0, 0,
			0, 0, 0, 0,
		},
		corrected: 0.659759646642,
	},
	{
		algorithm: algorithm.TDC{Eta: 2},
		thetaStar: []float64{2.45054225879, -0.952100473697, 0, 0},
		a: []float64{
			0.276123076923, -0.127938461538, 0.2808, -0.0216,
			-0.107630769231, 0.297415384615, -0.00129230769231, 0.145661538462,
			0.552246153846, -0.255876923077, 1.11384615385, -0.258461538462,
			-0.215261538462, 0.594830769231, -0.258461538462, 0.886153846154,
		},
		gamma: []float64{
			1.86799494215, -1.08946793591, 3.73598988431, -2.17893587182,
			-1.08946793591, 1.19587051557, -2.17893587182, 2.39174103115,
			3.73598988431, -2.17893587182, 7.47197976862, -4.35787174365,
			-2.17893587182, 2.39174103115, -4.35787174365, 4.7834820623,
		},
		sigma: []float64{
			1.73881716417, -0.818905047876, 1.20651742828, -0.477332392116,
			-0.818905047876, 1.30890456742, -0.628017022613, 0.82174012611,
			1.20651742828, -0.628017022613, 2.35647961648, -1.09975532866,
			-0.477332392116, 0.82174012611, -1.09975532866, 1.71070629231,
		},
		bias: []float64{-1.11190799661, -0.0297158035681, -1.43480219719, 1.49571688837},
		average: []float64{
			21.8098898528, -0.520111980791, 0, 0,
			-0.520111980791, 10.286681144, 0, 0,
			0, 0, 0, 0,
			0, 0, 0, 0,
		},
		corrected: 0.818648380396,
	},
	{
		algorithm: algorithm.TDC{Eta: 1, Beta: 1},
		thetaStar: []float64{2.45054225879, -0.952100473697, 0, 0},
		a: []float64{
			0.276123076923, -0.127938461538, 0.2808, -0.0216,
			-0.107630769231, 0.297415384615, -0.00129230769231, 0.145661538462,
			0.276123076923, -0.127938461538, 1.55692307692, -0.129230769231,
			-0.107630769231, 0.297415384615, -0.129230769231, 1.44307692308,
		},
		gamma: []float64{
			1.86799494215, -1.08946793591, 1.86799494215, -1.08946793591,
			-1.08946793591, 1.19587051557, -1.08946793591, 1.19587051557,
			1.86799494215, -1.08946793591, 1.86799494215, -1.08946793591,
			-1.08946793591, 1.19587051557, -1.08946793591, 1.19587051557,
		},
		sigma: []float64{
			2.47210957952, -0.886360059353, 0.474340943167, -0.222059642862,
			-0.886360059353, 1.53723393223, -0.280384334967, 0.308772509385,
			0.474340943167, -0.280384334967, 0.47190168237, -0.25098071269,
			-0.222059642862, 0.308772509385, -0.25098071269, 0.311672008067,
		},
		bias: []float64{-1.49059283096, 0.100823805813, -0.199538260476, 0.222503282322},
		average: []float64{
			21.8098898528, -0.520111980791, 0, 0,
			-0.520111980791, 10.286681144, 0, 0,
			0, 0, 0, 0,
			0, 0, 0, 0,
		},
		corrected: 1.24156578002,
	},
	{
		algorithm: algorithm.ETD{},
		thetaStar: []float64{2.45054225879, -0.952100473697},
		a:         []float64{0.690307692308, -0.319846153846, -0.269076923077, 0.743538461538},
		gamma:     []float64{11.6749683885, -6.80917459945, -6.80917459945, 7.47419072234},
		sigma:     []float64{7.32027914585, -2.4519262795, -2.4519262795, 4.13877525031},
		bias:      []float64{-1.98510213533, 0.253459028003},
		average:   []float64{21.8098898528, -0.520111980791, -0.520111980791, 10.286681144},
		corrected: 2.18974508605,
	},
	{
		algorithm: algorithm.TD{}, offPolicy: true,
		thetaStar: []float64{2.69302286856, -0.9837089254},
		a:         []float64{0.265866666667, -0.1464, -0.1184, 0.306133333333},
		gamma:     []float64{2.00607483627, -1.10179885229, -1.10179885229, 1.27470489718},
		sigma:     []float64{3.34421242282, -0.778161261301, -0.778161261301, 1.78098265},
		bias:      []float64{-0.183279421678, 0.167357564905},
		average:   []float64{28.4076265176, 3.30303848699, 3.30303848699, 11.9072166577},
		corrected: 1.63349672355,
	},
	{
		algorithm: algorithm.TD{}, sampling: Sampling{Independent: true},
		thetaStar: []float64{2.45054225879, -0.952100473697},
		a:         []float64{0.276123076923, -0.127938461538, -0.107630769231, 0.297415384615},
		gamma:     []float64{1.46006275566, -0.463115588238, -0.463115588238, 1.3410312119},
		sigma:     []float64{2.75051201956, 0.230176787882, 0.230176787882, 2.33777318409},
		bias:      []float64{0, 0},
		average:   []float64{24.7974885347, 10.6380791196, 10.6380791196, 19.612479186},
		corrected: 1.51756221451,
	},
	{
		algorithm: algorithm.TD{}, sampling: Sampling{Stay: 0.75},
		thetaStar: []float64{2.45054225879, -0.952100473697},
		a:         []float64{0.276123076923, -0.127938461538, -0.107630769231, 0.297415384615},
		gamma:     []float64{4.18160571832, -2.02133894298, -2.02133894298, 2.64187725068},
		sigma:     []float64{6.95261838217, -1.33677141922, -1.33677141922, 3.95763282631},
		bias:      []float64{-1.67996911997, -1.15367737393},
		average:   []float64{55.4997561132, 7.13879895564, 7.13879895564, 27.7651054922},
		corrected: 1.44093850433,
	},
}

func TestEveryAlgorithmMatchesItsReference(t *testing.T) {
	for _, want := range references {
		t.Run(want.algorithm.String()+" "+want.sampling.String(), func(t *testing.T) {
			p := threeState()
			if want.offPolicy {
				p.OffPolicy = true
				for e, o := range p.Outcomes {
					p.Outcomes[e].Probability, p.Outcomes[e].Ratio = 1.0/3, 3*o.Probability
				}
			}
			s := solveWith(t, p, want.algorithm, Setup{Initial: []float64{-1, 1}, Sampling: want.sampling})
			near(t, "θ*", s.ThetaStar, 1e-10, want.thetaStar...)
			near(t, "A", flat(s.A), 1e-10, want.a...)
			near(t, "b", s.Forcing, 1e-10, linalg.Apply(s.A, want.thetaStar)...)
			near(t, "Γ", flat(s.Noise(SDE).Covariance(make([]float64, s.D))), 1e-10, want.gamma...)
			near(t, "Σ", flat(s.Sigma()), 1e-10, want.sigma...)
			near(t, "A⁻¹ΓA⁻ᵀ", flat(s.AverageCovariance()), 1e-10, want.average...)
			near(t, "Cx*", mat.Col(nil, 0, s.Correction())[1:], 1e-10, linalg.Apply(s.A, want.bias)...)
			near(t, "V", s.Source.TrueValues(), 1e-10, 1.938209076175, -0.043152350081, 3.822325769854)

			corrected := s.Diffusion(diffusion.Corrected, 1.0/32)
			x := linalg.Apply(Flow(corrected.Drift, 4), append([]float64{1}, corrected.Initial...))
			near(t, "the corrected model's mean", []float64{s.ThetaStar[0] + x[1]}, 1e-10, want.corrected)
		})
	}
}
