package noise_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	. "github.com/tdsde/tdsde/model" //nolint:revive // the tests read as if inside the package
	"github.com/tdsde/tdsde/model/algorithm"
	"github.com/tdsde/tdsde/model/diffusion"
	"github.com/tdsde/tdsde/model/internal/linalg"
)

// linearStep returns the matrix by which a transition acts on (1, g, c, Σ(Hx − mean)), at a fixed e.
func linearStep(s *System, transition int, z float64, e, mean []float64) *mat.Dense {
	u, memory := s.Update, 2+s.Width
	image := func(y []float64) []float64 {
		x, m := slices.Clone(e), &Memory{FollowOn: y[1], Carried: slices.Clone(y[2:memory])}
		u.Step(x, m, 1, transition, z)
		floats.Sub(x, e)
		floats.Sub(x, mean)
		return slices.Concat([]float64{1, m.FollowOn}, m.Carried, x)
	}
	step, origin := linalg.Identity(memory+s.D), image(make([]float64, memory))
	step.SetCol(0, origin)
	for i := 1; i < memory; i++ {
		step.SetCol(i, floats.SubTo(make([]float64, len(origin)), image(linalg.Identity(memory).RawRowView(i)), origin))
	}
	return step
}

// pathMoments holds E[ppᵀ; S = s] for p = (1, g, c, ΣGx). It knows of the update only by Update.Step.
type pathMoments struct {
	s       *System
	size    int
	byState []*mat.Dense
}

func newPathMoments(s *System) *pathMoments {
	p := &pathMoments{s: s, size: 2 + s.Width + s.D}
	p.byState = p.empty()
	for state, weight := range s.Start {
		p.byState[state].Set(0, 0, weight)
	}
	return p
}

func (p *pathMoments) empty() (byState []*mat.Dense) {
	for range p.s.N {
		byState = append(byState, mat.NewDense(p.size, p.size, nil))
	}
	return byState
}

// maps returns each transition's linearStep at e, with the reward noise −1 and then 1.
func (p *pathMoments) maps(e []float64) (maps []*mat.Dense) {
	drift := floats.ScaleTo(make([]float64, p.s.D), -1, linalg.Apply(p.s.A, e))
	for i := range 2 * len(p.s.Update.Transitions) {
		maps = append(maps, linearStep(p.s, i/2, float64(2*(i%2)-1), e, drift))
	}
	return maps
}

// step moves on, and returns the sum over the states.
func (p *pathMoments) step(maps []*mat.Dense) *mat.Dense {
	next, total := p.empty(), mat.NewDense(p.size, p.size, nil)
	var half, moved mat.Dense
	for i, m := range maps {
		t := p.s.Update.Transitions[i/2]
		half.Mul(m, p.byState[t.From])
		moved.Mul(&half, m.T())
		floats.AddScaled(next[t.To].RawMatrix().Data, t.Probability/2, moved.RawMatrix().Data)
	}
	for _, m := range next {
		total.Add(total, m)
	}
	p.byState = next
	return total
}

func (p *pathMoments) clearSums() {
	for _, m := range p.byState {
		m.Slice(p.size-p.s.D, p.size, 0, p.size).(*mat.Dense).Zero()
		m.Slice(0, p.size, p.size-p.s.D, p.size).(*mat.Dense).Zero()
	}
}

func TestCovarianceIsHowFastTheSumOfTheNoiseSpreads(t *testing.T) {
	t.Parallel()
	const steps = 250
	forRandomSystems(t, func(s *System, e []float64) {
		paths := newPathMoments(s)
		maps, from := paths.maps(e), paths.size-s.D
		ofSum := func(m *mat.Dense) []float64 { return flat(m.Slice(from, paths.size, from, paths.size)) }
		first := paths.step(maps)
		for range steps {
			paths.step(maps)
		}
		before, after := paths.step(maps), paths.step(maps)
		growth := floats.SubTo(make([]float64, s.D*s.D), ofSum(after), ofSum(before))
		near(t, s.Algorithm.String()+": Γ", flat(s.Noise(SDE).Covariance(e)), 1e-7, growth...)
		near(t, s.Algorithm.String()+": E W(S₀)x", linalg.Apply(s.Poisson(e).T(), s.Start), 1e-7,
			after.RawRowView(0)[from:]...)
		if s.StationaryStart {
			near(t, "one-step covariance", flat(s.Noise(diffusion.IID).Covariance(e)), 1e-10, ofSum(first)...)
		}
	})
}

// C = Σₘ E[GₘG₀] over the lags m ≥ 1. So Cx is the sum, over i, of the lagged
// products of (Gx)ᵢ with G applied to the i-th unit vector.
func TestCorrectionSumsTheLaggedProducts(t *testing.T) {
	t.Parallel()
	forRandomSystems(t, func(s *System, e []float64) {
		if s.D > 6 {
			return
		}
		want, origin := make([]float64, s.D), make([]float64, s.D)
		for i := range s.D {
			floats.Add(want, laggedProducts(s, e, i, linalg.Identity(s.D).RawRowView(i)))
			floats.Sub(want, laggedProducts(s, e, i, origin))
		}
		near(t, s.Algorithm.String()+": Cx", linalg.Apply(s.Correction(), append([]float64{1}, e...))[1:], 1e-6,
			want...)
	})
}

// laggedProducts returns Σₘ E[(G₀x)ᵢ·Gₘx′] over m ≥ 1, at the points e and later.
func laggedProducts(s *System, e []float64, i int, later []float64) []float64 {
	const steps = 120
	paths, memory := newPathMoments(s), 2+s.Width
	first, others := paths.maps(e), paths.maps(later)
	for range steps {
		paths.step(first)
	}
	paths.clearSums()
	paths.step(first)
	for _, m := range paths.byState { // keep E[(G₀x)ᵢ·y] as the weight of y from here on
		weights := slices.Clone(m.RawRowView(memory + i)[:memory])
		m.Zero()
		copy(m.RawRowView(0), weights)
	}
	for range steps - 1 {
		paths.step(others)
	}
	return paths.step(others).RawRowView(0)[memory:]
}

func TestModesFactorTheCovariance(t *testing.T) {
	t.Parallel()
	forRandomSystems(t, func(s *System, e []float64) {
		for _, model := range []Process{SDE, diffusion.IID, diffusion.OU} {
			modes, _ := s.Noise(model).Modes()
			square := mat.NewSymDense(s.D, nil)
			for _, mode := range modes {
				square.SymRankOne(square, 1, mat.NewVecDense(s.D, linalg.Apply(mode, append([]float64{1}, e...))))
			}
			near(t, model.String()+" BBᵀ", flat(square), 1e-7, flat(s.Noise(model).Covariance(e))...)
			if len(modes) > s.D*(s.D+1) || s.Update.Trace == nil && len(modes) > 2*len(s.Update.Transitions) {
				t.Fatalf("%d modes", len(modes))
			}
		}
	})
}

func TestFieldIsTheCovariance(t *testing.T) {
	t.Parallel()
	forRandomSystems(t, func(s *System, e []float64) {
		for _, calls := range []float64{1, 1e9} {
			near(t, "Γ", flat(s.Noise(SDE).Field(calls)(e)), 1e-7, flat(s.Noise(SDE).Covariance(e))...)
		}
	})
}

func TestBothSumsGiveTheSameCorrection(t *testing.T) {
	t.Parallel()
	forRandomSystems(t, func(s *System, _ []float64) {
		if s.Update.Trace == nil && !s.Sampling.Independent {
			byState, byCoordinate := s.CorrectionBothWays()
			near(t, "C", flat(byState), 1e-9, flat(byCoordinate)...)
		}
	})
}

func TestLyapunovSolutions(t *testing.T) {
	t.Parallel()
	forRandomSystems(t, func(s *System, e []float64) {
		if s = s.Base; !s.Stable {
			return
		}
		q := s.Noise(SDE).Covariance(e[:s.D])
		if s.Rank < s.D { // Common alone moves what is outside the span
			q = s.Noise(diffusion.OU).Covariance(e[:s.D])
		}
		sides := []*mat.Dense{linalg.Product(s.A, s.Lyapunov(q)), linalg.Product(s.A.T(), s.LyapunovTransposed(q))}
		for _, side := range sides {
			side.Scale(2, side)
			near(t, "AX + XAᵀ", flat(linalg.SymmetricPart(side)), 1e-6, flat(q)...)
		}
	})
}

func TestSlopeBoundIsTheLargestNorm(t *testing.T) {
	t.Parallel()
	forRandomSystems(t, func(s *System, _ []float64) {
		if s = s.Base; s.Update.Trace != nil || !s.Stable {
			return
		}
		largest, origin := 0.0, make([]float64, s.D)
		for e := range s.Update.Transitions {
			m := mat.NewDense(s.D, s.D, nil)
			for j := range s.D {
				x, constant := slices.Clone(linalg.Identity(s.D).RawRowView(j)), slices.Clone(origin)
				s.Update.Step(x, nil, 1, e, 0)
				s.Update.Step(constant, nil, 1, e, 0)
				x[j]--
				m.SetCol(j, floats.SubTo(x, x, constant))
			}
			m.Add(m, s.A)
			var svd mat.SVD
			svd.Factorize(m, mat.SVDNone)
			largest = math.Max(largest, svd.Values(nil)[0])
		}
		near(t, "c₁", []float64{s.Bounds().C1}, 1e-7, largest)
	})
}

func TestUnitsChangeNoDigit(t *testing.T) {
	t.Parallel()
	// describe returns some of everything, in the units of the unscaled problem.
	describe := func(seed uint64, reward, feature float64) []float64 {
		p := randomProblem(rand.New(rand.NewPCG(seed, 2)))
		p.Features.Scale(feature, p.Features)
		for e := range p.Outcomes {
			p.Outcomes[e].Reward *= reward
			p.Outcomes[e].RewardStd *= reward
		}
		a := []Algorithm{algorithm.TD{}, algorithm.TD{Lambda: 0.5}, algorithm.GTD2{Eta: 1}}[seed%3]
		s, theta, time := solveWith(t, p, a, Setup{}), reward/feature, 1/(feature*feature)
		d := s.Diffusion(diffusion.Corrected, time/16)
		modes, _ := d.Noise.Modes()
		mean := linalg.Apply(Flow(d.Drift, 3*time), append([]float64{1}, d.Initial...))[1:]
		floats.Scale(1/theta, mean)
		return append(mean, s.ThetaStar[0]/theta, float64(len(modes)), modes[0].At(0, 0)*time/theta,
			s.DecayRate*time, mat.Trace(s.Sigma())*time/(theta*theta))
	}
	for seed := range uint64(30) {
		want := describe(seed, 1, 1)
		for _, units := range [][2]float64{{0x1p60, 1}, {0x1p-60, 1}, {1, 0x1p60}, {1, 0x1p-60}, {0x1p-60, 0x1p60}} {
			near(t, "the scaled problem", describe(seed, units[0], units[1]), 1e-9, want...)
		}
	}
}
