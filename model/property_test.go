package model_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	. "github.com/tdsde/tdsde/model" //nolint:revive,staticcheck // the tests read as if inside the package
	"github.com/tdsde/tdsde/model/internal/linalg"
)

// forRandomSystems checks a property on seeded problems with repeated next
// states, episode ends, reward noise and, at times, more features than states.
func forRandomSystems(t *testing.T, check func(s *System, e []float64)) {
	t.Helper()
	for seed := range uint64(60) {
		r := rand.New(rand.NewPCG(seed, 1))
		n, d := 1+r.IntN(6), 1+r.IntN(4)
		p := &Problem{States: n, Features: mat.NewDense(n, d, nil)}
		p.Features.Apply(func(int, int, float64) float64 { return r.NormFloat64() }, p.Features)
		for from := range n {
			stay := 0.1 + 0.3*r.Float64()
			p.Outcomes = append(p.Outcomes,
				Outcome{from, from, stay, r.NormFloat64(), 0, 0.9, 1},
				Outcome{from, (from + 1) % n, 0.3, r.NormFloat64(), r.Float64(), 0.9, 1},
				Outcome{from, r.IntN(n), 0.7 - stay, r.NormFloat64(), 0, float64(r.IntN(2)), 1})
		}
		e := make([]float64, d)
		for i := range e {
			e[i] = r.NormFloat64()
		}
		check(solve(t, p, Setup{}), e)
	}
}

// laggedCovariance sums C₀ + Σ (Cₘ + Cₘᵀ) over m ≤ lags, straight from the definition.
func laggedCovariance(s *System, e []float64, lags int) *mat.Dense {
	drift := linalg.Apply(s.A, e)
	g := mat.NewDense(len(s.Outcomes), s.D, nil)
	for i, delta := range s.TDErrors(e) {
		floats.AddScaledTo(g.RawRowView(i), drift, delta, s.Features.RawRowView(s.Outcomes[i].From))
	}
	next, weights := mat.NewDense(len(s.Outcomes), len(s.Outcomes), nil), make([]float64, len(s.Outcomes))
	sum := mat.NewDense(s.D, s.D, nil)
	for i, o := range s.Outcomes {
		weights[i] = s.Stationary[o.From] * o.Probability
		sum.RankOne(sum, weights[i]*o.RewardStd*o.RewardStd, s.Features.RowView(o.From), s.Features.RowView(o.From))
		for j, following := range s.Outcomes[s.First[o.To]:s.First[o.To+1]] {
			next.Set(i, s.First[o.To]+j, following.Probability)
		}
	}
	weighted, ahead := linalg.ScaleRows(g, weights).T(), g
	sum.Add(sum, linalg.Product(weighted, g))
	for range lags {
		ahead = linalg.Product(next, ahead)
		c := linalg.Product(weighted, ahead)
		sum.Add(sum, c)
		sum.Add(sum, c.T())
	}
	return sum
}

func TestCovarianceIsTheSumOverLags(t *testing.T) {
	forRandomSystems(t, func(s *System, e []float64) {
		near(t, "Γ", flat(s.Noise(SDE).Covariance(e)), 1e-9, flat(laggedCovariance(s, e, 400))...)
		near(t, "one-step covariance", flat(s.Noise(IID).Covariance(e)), 1e-11, flat(laggedCovariance(s, e, 0))...)
	})
}

func TestModesFactorTheCovariance(t *testing.T) {
	forRandomSystems(t, func(s *System, e []float64) {
		for _, model := range []Process{SDE, IID, OU} {
			modes, _ := s.Noise(model).Modes()
			square := mat.NewSymDense(s.D, nil)
			for _, mode := range modes {
				square.SymRankOne(square, 1, mat.NewVecDense(s.D, linalg.Apply(mode, append([]float64{1}, e...))))
			}
			near(t, model.String()+" BBᵀ", flat(square), 1e-9, flat(s.Noise(model).Covariance(e))...)
			if len(modes) > min(s.D*(s.D+1), 2*len(s.Outcomes)) {
				t.Fatalf("%d modes", len(modes))
			}
		}
	})
}

func TestFieldIsTheCovariance(t *testing.T) {
	forRandomSystems(t, func(s *System, e []float64) {
		for _, calls := range []float64{1, 1e9} {
			near(t, "Γ", flat(s.Noise(SDE).Field(calls)(e)), 1e-9, flat(s.Noise(SDE).Covariance(e))...)
		}
	})
}

func TestBothSumsGiveTheSameCorrection(t *testing.T) {
	forRandomSystems(t, func(s *System, _ []float64) {
		near(t, "C", flat(s.CorrectionByState()), 1e-10, flat(s.CorrectionByFeature())...)
	})
}

func TestLyapunovSolutions(t *testing.T) {
	forRandomSystems(t, func(s *System, e []float64) {
		q := s.Noise(SDE).Covariance(e)
		for _, side := range []*mat.Dense{linalg.Product(s.A, s.Lyapunov(q)), linalg.Product(s.A.T(), s.LyapunovTransposed(q))} {
			side.Scale(2, side)
			near(t, "AX + XAᵀ", flat(linalg.SymmetricPart(side)), 1e-8, flat(q)...)
		}
	})
}

func TestSlopeBoundIsTheLargestNorm(t *testing.T) {
	forRandomSystems(t, func(s *System, _ []float64) {
		largest := 0.0
		for _, o := range s.Outcomes {
			var m mat.Dense
			var svd mat.SVD
			m.RankOne(s.A, -1, s.Features.RowView(o.From), mat.NewVecDense(s.D, floats.AddScaledTo(make([]float64, s.D), s.Features.RawRowView(o.From), -o.Discount, s.Features.RawRowView(o.To))))
			svd.Factorize(&m, mat.SVDNone)
			largest = math.Max(largest, svd.Values(nil)[0])
		}
		near(t, "c₁", []float64{s.Bounds().C1}, 1e-9, largest)
	})
}
