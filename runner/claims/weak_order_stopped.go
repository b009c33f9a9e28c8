package claims

import (
	"context"
	"fmt"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/tdsde/tdsde/estimators"
	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/diffusion"
)

var weakOrderStopped = claim{
	id: "weak-order-stopped", source: "Thm 3.3", assumes: a1a2a3,
	statement: "The gap is still of order α when TD and the SDE are each stopped on leaving a ball around 0.",
	measurement: "The simulated weak errors, at five stepsizes, of ‖θ‖², on which the stopping acts, and of vᵀθ, for the v along which " +
		"the means are predicted to be the most standard deviations apart. The ball's edge is the farthest point of the mean path. That is " +
		"the hard case: the share of paths that stop tends to a half as α falls, where any other radius ends up stopping none or all.",
	rule: "Holds if at least 5% of TD's paths stop at every stepsize, and both 95% intervals of the order lie above 0.75. Fails if one " +
		"refutes order 1, while the share that stops has settled between 25% and 75% at the two smallest stepsizes.",
	x: stepsizeAxis, y: axis{"weak error of the stopped processes", true},
	test: testWeakOrderStopped,
}

func testWeakOrderStopped(ctx context.Context, s *study) (f finding, err error) {
	system, start := s.System, s.Initial
	if !s.movesOutward(start) {
		start = floats.ScaleTo(s.origin(), -1, s.ThetaStar)
		if !s.movesOutward(start) {
			return f, undecidable("θ* is 0 and the mean path heads for it, so no ball that holds θ₀ stops a visible share of paths as α falls.")
		}
		if system, err = s.startingAt(start); err != nil {
			return f, err
		}
		f.note("The paths start at 0, since those from θ₀ head for no ball's edge.")
	}
	if noiseless(system, diffusion.IID) {
		return f, noNoise
	}
	squares := make([]string, s.D)
	for i := range squares {
		squares[i] = fmt.Sprintf("theta%d^2", i+1)
	}
	t, err := s.newTrial(system, s.tellingDirection(system), strings.Join(squares, " + "))
	if err != nil {
		return f, err
	}
	t.tests[0].Name, t.tests[1].Name = "vᵀθ", "‖θ‖²"
	// The mean path must stay inside the ball, or there is no control variate.
	t.radii = []float64{s.reach(start) * (1 + 1e-5)}
	w, err := s.settle(ctx, t, len(t.tests))
	if err != nil {
		return f, err
	}
	var shares []float64
	for _, alpha := range t.stepsizes {
		if paths := pathsOf(w.simulated, model.TD, alpha); paths > 0 {
			shares = append(shares, float64(stopped(w.simulated, 0, model.TD, alpha))/float64(paths))
		}
	}
	decays := []decay{w.decay(s.diffusion, 0), w.decay(s.diffusion, 1)}
	for i, test := range t.tests {
		w.plot(&f, s.diffusion.String()+": "+test.Name, s.diffusion, i)
	}
	w.plotOrder(&f, "order 1", 1, decays[0])
	f.state("The radius %.4g stops %.0f%% to %.0f%% of TD's paths. Orders over %s: %s %s, %s %s. "+
		"Each needs at least %s.",
		t.radii[0], 100*floats.Min(shares), 100*floats.Max(shares),
		stepsizeRangeText(t.stepsizes), t.tests[0].Name, decays[0].on(t.stepsizes),
		t.tests[1].Name, decays[1].on(t.stepsizes), needed(1))
	s.judgeStopped(&f, shares, decays)
	for i := range t.tests {
		w.noteBound(&f, s.diffusion, i, 1)
	}
	return f, nil
}

func (s *study) judgeStopped(f *finding, shares []float64, decays []decay) {
	count := map[estimators.Verdict]int{}
	for _, d := range decays {
		count[d.verdict(1)]++
	}
	tail := shares[len(shares)-2:]
	switch {
	case floats.Min(shares) < 0.05:
		f.conclude(unresolved, "Too few paths stop for the radius to be put to the test.")
	case count[estimators.Consistent] == len(decays):
		f.outcome = holds
	case floats.Min(tail) < 0.25 || floats.Max(tail) > 0.75:
		f.conclude(unresolved, "The share of paths that stop is still far from a half, so these stepsizes do not show the order.")
	case count[estimators.Inconsistent] > 0:
		f.conclude(fails, "With stopping, the order is below %s.", needed(1))
	default:
		f.conclude(unresolved, "The stepsizes and paths that are affordable do not settle the order.")
	}
}
