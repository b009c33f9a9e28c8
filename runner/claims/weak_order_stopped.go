package claims

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/runner/claims/internal/finding"
	"github.com/tdsde/tdsde/runner/claims/internal/measure"
)

var weakOrderStopped = claim{
	id: "weak-order-stopped", source: "Thm 3.3", assumes: a1ToA3,
	statement: `The gap is still of order α when TD and the SDE are each stopped on leaving a ball around 0.`,
	measurement: `The simulated weak errors, at five stepsizes, of ‖θ‖², on which the stopping acts, and of vᵀθ, for
		the v along which the means are predicted to be the most standard deviations apart. The ball's edge is the
		farthest point of the mean path. That is the hard case: the share of paths that stop tends to a half as α
		falls, where any other radius ends up stopping none or all.`,
	rule: `Holds if at least 5% of TD's paths stop at every stepsize, and both 95% intervals of the order lie above
		0.75. Fails if one refutes order 1, while the share that stops lies between 25% and 75% at the two
		smallest stepsizes.`,
	x: stepsizeAxis, y: axis{"weak error of the stopped processes", true},
	test: testWeakOrderStopped,
}

func testWeakOrderStopped(ctx context.Context, s *measure.Study, f *finding.Finding) (err error) {
	system, start := s.System, s.Initial
	if !s.MovesOutward(start) {
		start = floats.ScaleTo(s.Origin(), -1, s.ThetaStar) // θ₀ = 0
		if !s.MovesOutward(start) {
			return finding.Undecidable("θ* is 0 and the mean path heads for it, " +
				"so no ball that holds θ₀ stops a visible share of paths as α falls.")
		}
		if system, err = s.From(start, model.Setup{}); err != nil {
			return err
		}
		f.Note("The paths start at 0, since those from θ₀ head for no ball's edge.")
	}
	if measure.NoNoise(system, measure.OneStep) {
		return errNoNoise
	}
	var squares []string
	for i := range s.D {
		squares = append(squares, fmt.Sprintf("theta%d^2", i+1))
	}
	t, err := s.NewTrial(system, s.SensitiveTest(system), strings.Join(squares, " + "))
	if err != nil {
		return err
	}
	linear, norm := t.Tests[0], t.Tests[1]
	linear.Name, norm.Name = "vᵀθ", "‖θ‖²"
	radius := s.Reach(start) * (1 + 1e-5) // the mean path must stay inside, or there is no control variate
	t.Radii = []float64{radius}
	if err := t.SimulateOrders(ctx, linear, norm); err != nil {
		return err
	}

	var stopped []float64 // the share of TD's paths, by stepsize
	for _, alpha := range t.Stepsizes {
		if paths := t.Paths(model.TD, alpha); paths > 0 {
			stopped = append(stopped, float64(t.Stopped(0, model.TD, alpha))/float64(paths))
		}
	}
	ofLinear, ofNorm := t.Order(s.Model, linear), t.Order(s.Model, norm)
	t.PlotErrors(f, s.Model, linear, norm)
	ofLinear.PlotExpected(f, "order 1")
	f.State("The radius %.4g stops %.0f%% to %.0f%% of TD's paths.",
		radius, 100*slices.Min(stopped), 100*slices.Max(stopped))
	f.State("Orders over %s: vᵀθ %s, ‖θ‖² %s. Each needs at least %g.",
		measure.RangeText(t.Stepsizes), ofLinear.Beside(t.Stepsizes), ofNorm.Beside(t.Stepsizes), leastOrder)
	judgeStopped(f, stopped, ofLinear, ofNorm)
	t.NoteBound(f, linear)
	t.NoteBound(f, norm)
	return nil
}

func judgeStopped(f *finding.Finding, stopped []float64, linear, norm measure.Order) {
	finest := stopped[max(0, len(stopped)-2):]
	switch {
	case slices.Min(stopped) < 0.05:
		f.Unresolved("Too few paths stop for the radius to be put to the test.")
	case linear.Confirmed() && norm.Confirmed():
		f.Holds()
	case slices.Min(finest) < 0.25 || slices.Max(finest) > 0.75:
		f.Unresolved("The share of paths that stop is still far from a half, so these stepsizes do not show the order.")
	case linear.Refuted() || norm.Refuted():
		f.Fails("With stopping, the order is below %g.", leastOrder)
	default:
		f.Unresolved(orderIsOpen)
	}
}
