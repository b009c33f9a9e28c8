package claims

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/estimators"
	"github.com/tdsde/tdsde/model"
)

var localization = claim{
	id: "localization", source: "Cor. G.1", assumes: a1a2a3,
	statement: "Stopping is only a device of the proof: the stopped SDE differs from the free one only if it leaves the ball before the " +
		"horizon, and the chance of that tends to 0 as the radius R grows.",
	measurement: "The share of simulated paths of the SDE that are outside the ball at some step, for eight radii. The paper gives no " +
		"rate, so the bound is the one that its argument from second moments yields: by Doob's inequality the chance is at most α·∫E " +
		"tr Γ(Θₜ)dt/(R − r)², where r is the farthest that the mean path gets from 0. The integral is exact.",
	rule: "Fails if a share is above its bound by more than chance allows. Holds if none is, the smallest ball stops at least 5% of the " +
		"paths, and the 95% interval at the largest lies under 2%.",
	x: axis{"radius beyond the mean path, R − r", true}, y: axis{"chance of leaving the ball", true},
	test: testLocalization,
}

// An exit is how many paths left one ball, with the bound on the chance.
type exit struct {
	count, paths int
	bound        float64
}

func testLocalization(ctx context.Context, s *study) (f finding, err error) {
	system := s.System
	if !isZero(s.Initial) && !s.movesOutward(s.Initial) {
		if system, err = s.startingAt(s.origin()); err != nil {
			return f, err
		}
		f.note("The paths start at θ*, since those from θ₀ head for no ball's edge.")
	}
	if noiseless(system, model.SDE) {
		return f, noGamma
	}
	t, err := s.newTrial(system, "theta1")
	if err != nil {
		return f, err
	}
	t.stepsizes, t.processes, t.paths, t.radii = t.stepsizes[:1], []model.Process{s.diffusion}, 100_000, nil
	alpha, reach := t.stepsizes[0], s.reach(system.Initial)
	variance, err := s.injectedVariance(system.Initial, alpha)
	if err != nil {
		return f, err
	}
	margins := []float64{1.0 / 16, 0.25, 0.5, 1, 1.25, 1.5, 2, 4} // the bound says something past 1
	floats.Scale(math.Sqrt(variance), margins)
	for _, margin := range margins {
		t.radii = append(t.radii, reach+margin)
	}
	set, paths, err := s.simulate(ctx, t, 1)
	if err != nil {
		return f, err
	}
	if paths == 0 {
		return f, tooManyOps
	}
	var exits []exit
	for i, margin := range margins {
		e := exit{stopped(set, i, s.diffusion, alpha), paths, min(1, variance/(margin*margin))}
		low, high := e.interval(0.05, 1)
		f.plotRange(s.diffusion.String(), margin, e.share(), low, high, e.bound)
		exits = append(exits, e)
	}
	f.state("At α = %s, with r = %.4g, the share of %d paths that leave falls from %.2g at R = %.4g to %.2g at R = %.4g, where the "+
		"bound is %.2g.",
		powerText(alpha), reach, paths, exits[0].share(), t.radii[0], last(exits).share(), last(t.radii), last(exits).bound)
	judgeExits(&f, exits)
	return f, nil
}

func judgeExits(f *finding, exits []exit) {
	for _, e := range exits {
		if low, _ := e.interval(1e-3, len(exits)); low > e.bound {
			f.conclude(fails, "A share of %.2g leaves a ball for which the bound is %.2g.", e.share(), e.bound)
			return
		}
	}
	if _, high := last(exits).interval(0.05, 1); exits[0].share() < 0.05 || high >= 0.02 {
		f.conclude(unresolved, "The radii do not span the fall from a visible share of paths to almost none.")
		return
	}
	f.outcome = holds
}

func (e exit) share() float64 { return float64(e.count) / float64(e.paths) }

// interval returns Wilson's interval for the chance, as one of several that together miss at the given level.
func (e exit) interval(level float64, several int) (low, high float64) {
	z, n, p := estimators.Critical(level, several, math.MaxInt), float64(e.paths), e.share()
	high = (p + z*z/(2*n) + z*math.Sqrt(p*(1-p)/n+z*z/(4*n*n))) / (1 + z*z/n)
	return p * p / (1 + z*z/n) / high, high
}

// injectedVariance returns α∫E tr Γ(Θₜ)dt up to the horizon, from θ* + e. Since
// A + Aᵀ ⪰ 0 on policy, ‖Θ − θ̄‖² is under a submartingale with this final mean.
func (s *study) injectedVariance(e []float64, alpha float64) (variance float64, err error) {
	sde, err := s.newLinearSDE(false, 1)
	if err != nil {
		return 0, err
	}
	h, previous := s.horizon/intervals, 0.0
	for i, moments := range follow(sde.flow(alpha, h), sde.start(e)) {
		var gamma mat.VecDense
		gamma.MulVec(sde.noise, moments)
		trace := sde.squares(&gamma, errorPart)
		if i > 0 {
			variance += alpha * h * (previous + trace) / 2
		}
		previous = trace
	}
	if nullable(variance) == nil {
		return 0, undecidable("The SDE's second moment overflows before the horizon.")
	}
	return variance, nil
}
