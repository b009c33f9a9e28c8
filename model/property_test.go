package model

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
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
				Outcome{from, from, stay, r.NormFloat64(), 0, 0.9},
				Outcome{from, (from + 1) % n, 0.3, r.NormFloat64(), r.Float64(), 0.9},
				Outcome{from, r.IntN(n), 0.7 - stay, r.NormFloat64(), 0, float64(r.IntN(2))})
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
	drift := apply(s.A, e)
	g := mat.NewDense(len(s.Outcomes), s.D, nil)
	for i, delta := range s.TDErrors(e) {
		floats.AddScaledTo(g.RawRowView(i), drift, delta, s.Features.RawRowView(s.Outcomes[i].From))
	}
	next, weights := mat.NewDense(len(s.Outcomes), len(s.Outcomes), nil), make([]float64, len(s.Outcomes))
	sum := mat.NewDense(s.D, s.D, nil)
	for i, o := range s.Outcomes {
		weights[i] = s.Stationary[o.From] * o.Probability
		sum.RankOne(sum, weights[i]*o.RewardStd*o.RewardStd, s.Features.RowView(o.From), s.Features.RowView(o.From))
		for j, following := range s.outcomesFrom(o.To) {
			next.Set(i, s.First[o.To]+j, following.Probability)
		}
	}
	weighted, ahead := scaleRows(g, weights).T(), g
	sum.Add(sum, product(weighted, g))
	for range lags {
		ahead = product(next, ahead)
		c := product(weighted, ahead)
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
		for _, model := range []string{SDE, IID, OU} {
			modes, _ := s.Noise(model).Modes()
			square := mat.NewSymDense(s.D, nil)
			for _, mode := range modes {
				square.SymRankOne(square, 1, mat.NewVecDense(s.D, apply(mode, append([]float64{1}, e...))))
			}
			near(t, model+" BBᵀ", flat(square), 1e-9, flat(s.Noise(model).Covariance(e))...)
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
		near(t, "C", flat(s.correctionByState()), 1e-10, flat(s.correctionByFeature())...)
	})
}

func TestLyapunovSolutions(t *testing.T) {
	forRandomSystems(t, func(s *System, e []float64) {
		q := s.Noise(SDE).Covariance(e)
		for _, side := range []*mat.Dense{product(s.A, s.Lyapunov(q)), product(s.A.T(), s.LyapunovTransposed(q))} {
			side.Scale(2, side)
			near(t, "AX + XAᵀ", flat(symmetricPart(side)), 1e-8, flat(q)...)
		}
	})
}

func TestSlopeBoundIsTheLargestNorm(t *testing.T) {
	forRandomSystems(t, func(s *System, _ []float64) {
		largest := 0.0
		for _, o := range s.Outcomes {
			var m mat.Dense
			var svd mat.SVD
			m.RankOne(s.A, 1, s.Features.RowView(o.From), mat.NewVecDense(s.D, s.slope(make([]float64, s.D), o)))
			svd.Factorize(&m, mat.SVDNone)
			largest = math.Max(largest, svd.Values(nil)[0])
		}
		near(t, "c₁", []float64{s.Bounds().C1}, 1e-9, largest)
	})
}
