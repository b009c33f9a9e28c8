package claims

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tdsde/tdsde/estimators"
	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/runner/claims/internal/finding"
	"github.com/tdsde/tdsde/runner/claims/internal/measure"
	"github.com/tdsde/tdsde/runner/internal/plan/claimbudget"
)

var localization = claim{
	id: "localization", source: "Cor. G.1", assumes: a1ToA3,
	statement: `Stopping is only a device of the proof: the stopped SDE differs from the free one only if it leaves the
		ball before the horizon, and the chance of that tends to 0 as the radius R grows.`,
	measurement: `The share of simulated paths of the SDE that are outside the ball at some step, for eight radii. The
		paper gives no rate, so the bound is the one that its argument from second moments yields: by Doob's inequality
		the chance is at most α·∫E tr Γ(Θₜ)dt/(R − r)², where r is the farthest that the mean path gets from 0. The
		integral is exact.`,
	rule: `Fails if a share is above its bound by more than chance allows. Holds if none is, the smallest ball stops at
		least 5% of the paths, and the 95% interval at the largest lies under 2%.`,
	x: axis{"radius beyond the mean path, R − r", true}, y: axis{"chance of leaving the ball", true},
	test: testLocalization,
}

// An exit is how many paths left one ball, with the bound on the chance.
type exit struct {
	count, paths int
	bound        float64
}

func testLocalization(ctx context.Context, s *measure.Study, f *finding.Finding) (err error) {
	system := s.System
	if !measure.IsZero(s.Initial) && !s.MovesOutward(s.Initial) {
		if system, err = s.From(s.Origin(), model.Setup{}); err != nil {
			return err
		}
		f.Note("The paths start at θ*, since those from θ₀ head for no ball's edge.")
	}
	if measure.NoNoise(system, model.SDE) {
		return errNoGamma
	}
	t, err := s.NewTrial(system, "theta1")
	if err != nil {
		return err
	}
	alpha := t.Stepsizes[0]
	r := s.Reach(system.Initial)
	variance, err := injectedVariance(s, system.Initial, alpha)
	if err != nil {
		return err
	}
	// The margins R − r are multiples of √variance. The bound says something past 1.
	margins := []float64{1.0 / 16, 0.25, 0.5, 1, 1.25, 1.5, 2, 4}
	floats.Scale(math.Sqrt(variance), margins)
	t.Radii = slices.Clone(margins)
	floats.AddConst(r, t.Radii)
	paths, err := t.Simulate(ctx, measure.Simulation{
		Processes: []model.Process{s.Model}, Stepsizes: []float64{alpha}, Paths: 100_000, Share: claimbudget.All,
	})
	if err != nil {
		return err
	}
	if paths == 0 {
		return measure.ErrTooCostly
	}

	var exits []exit
	for i, margin := range margins {
		doob := min(1, variance/(margin*margin))
		e := exit{t.Stopped(i, s.Model, alpha), paths, doob}
		low, high := e.interval(0.05, 1)
		f.PlotInterval(s.Model.String(), margin, e.share(), low, high, doob)
		exits = append(exits, e)
	}
	f.State("At α = %s, with r = %.4g, the share of %d paths that leave falls from %.2g at R = %.4g "+
		"to %.2g at R = %.4g, where the bound is %.2g.", measure.PowerText(alpha), r, paths,
		exits[0].share(), t.Radii[0], last(exits).share(), last(t.Radii), last(exits).bound)
	judgeExits(f, exits)
	return nil
}

// injectedVariance returns α∫E tr Γ(Θₜ)dt up to the horizon, from θ* + e, by the trapezoid rule. With θ̄ the mean
// path, ‖Θ − θ̄‖² is under a submartingale with this final mean, since A + Aᵀ ⪰ 0 on policy.
func injectedVariance(s *measure.Study, e []float64, alpha float64) (variance float64, err error) {
	moments, err := s.SecondMoments(measure.ErrorAlone, 1)
	if err != nil {
		return 0, err
	}
	h := s.Interval()
	trajectory := measure.Trajectory(moments.Propagator(alpha, h), moments.Start(e))
	before := moments.TotalNoise(trajectory[0])
	for _, m := range trajectory[1:] {
		after := moments.TotalNoise(m)
		variance += alpha * h * (before + after) / 2
		before = after
	}
	if math.IsNaN(variance) || math.IsInf(variance, 0) {
		return 0, finding.Undecidable("The SDE's second moment overflows before the horizon.")
	}
	return variance, nil
}

// judgeExits takes the balls by growing radius.
func judgeExits(f *finding.Finding, exits []exit) {
	for _, e := range exits {
		if low, _ := e.interval(1e-3, len(exits)); low > e.bound {
			f.Fails("A share of %.2g leaves a ball for which the bound is %.2g.", e.share(), e.bound)
			return
		}
	}
	_, atMost := last(exits).interval(0.05, 1)
	if exits[0].share() >= 0.05 && atMost < 0.02 {
		f.Holds()
	} else {
		f.Unresolved("The radii do not span the fall from a visible share of paths to almost none.")
	}
}

func (e exit) share() float64 { return float64(e.count) / float64(e.paths) }

// interval returns Wilson's interval for the chance, as one of several that together miss at the given level.
// Its ends are the roots x of (p − x)² = z²x(1 − x)/n.
func (e exit) interval(level float64, several int) (low, high float64) {
	z := estimators.Critical(level, several, math.MaxInt)
	p, n := e.share(), float64(e.paths)
	leading := 1 + z*z/n
	high = (p + z*z/(2*n) + z*math.Sqrt(p*(1-p)/n+z*z/(4*n*n))) / leading
	productOfRoots := p * p / leading
	return productOfRoots / high, high
}
