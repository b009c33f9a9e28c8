package claims

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/tdsde/tdsde/estimators"
	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/runner/claims/internal/finding"
	"github.com/tdsde/tdsde/runner/claims/internal/measure"
	"github.com/tdsde/tdsde/runner/internal/plan/claimbudget"
)

var robbinsMonro = claim{
	id: "robbins-monro", source: "§1", assumes: a1ToA3,
	statement: `The regime of decaying stepsizes follows from the SDE, by letting its noise vanish with the stepsize.`,
	measurement: `With αₖ = α(1 + k/k₀)^−0.7 and αk₀ a quarter of the horizon: the exact weak errors of the noisiest
		coordinate and of its variance, at five first stepsizes α. With αₖ = g/(k₀ + k): E‖θₖ − θ*‖² from θ*, for TD
		and the SDE from step k₀ to 64k₀, or to as little as 8k₀ where that is too costly, at four α. That is done at g
		= 3/(2ω), where the error should fall as 1/k, and at g = 1/(6ω), where it should fall as k^(−2gω). Here ω is
		A's slowest decay rate. The error is exact, and also simulated for TD at the largest α.`,
	rule: `Holds if the orders reach 0.75 and 1.75, as for a constant stepsize, and at both g the SDE's relative miss
		from TD falls with an order of at least 0.75 in α. Fails if the mean refutes order 1, or a miss has an order
		under 0.25, so that it remains.`,
	x: axis{"step k", true}, y: axis{"E‖θₖ − θ*‖², at the largest α", true},
	test: testRobbinsMonro,
}

func testRobbinsMonro(ctx context.Context, s *measure.Study, f *finding.Finding) error {
	if measure.NoNoiseAt(s.System, model.SDE, s.Origin()) {
		return measure.ErrNoFloor
	}
	criticalGain := 1 / (2 * s.DecayRate)
	return errors.Join(
		f.AfterPart(ordersUnderSchedule(ctx, s, f)),
		f.AfterPart(errorUnderSchedule(ctx, s, f, 3*criticalGain)),
		f.AfterPart(errorUnderSchedule(ctx, s, f, criticalGain/3)))
}

// ordersUnderSchedule is the test of Theorem 3.3 at the stepsizes α(1 + k/k₀)^−0.7.
func ordersUnderSchedule(ctx context.Context, s *measure.Study, f *finding.Finding) error {
	decaying := model.Setup{Schedule: model.Schedule{Power: 0.7, Time: s.Horizon / 4}}
	theta := fmt.Sprintf("theta%d", s.NoisiestCoordinate())
	t, err := s.NewTrialFrom(s.Initial, decaying, theta, "var("+theta+")")
	if err != nil {
		return err
	}
	if err := t.SolveOrders(ctx, s.Model); err != nil {
		return err
	}
	judgePolynomials(f, t, t.Orders()...)
	return nil
}

// errorUnderSchedule compares TD with the SDE at the stepsizes gain/(k₀ + k). The first is α, so k₀ = gain/α.
func errorUnderSchedule(ctx context.Context, s *measure.Study, f *finding.Finding, gain float64) error {
	t, err := solveUnderSchedule(ctx, s, gain)
	if err != nil {
		return err
	}
	paths, err := t.Simulate(ctx, measure.Simulation{
		Processes: onlyTD, Stepsizes: t.Stepsizes[:1], Paths: 4096, Share: claimbudget.CrossCheck,
	})
	if err != nil {
		return err
	}
	squaredError := t.Tests[0]
	for _, alpha := range t.Stepsizes {
		if math.IsNaN(t.Final(model.TD, squaredError, alpha) + t.Final(s.Model, squaredError, alpha)) {
			return measure.ErrTooCostly
		}
	}

	var m misses
	for i, alpha := range t.Stepsizes {
		td, sde := t.Values(squaredError, alpha), t.Exact(s.Model, squaredError, alpha)
		var predictions []prediction
		for k, step := range t.Steps(alpha) {
			p := prediction{td: td[k], predicted: sde[k], scale: sde[k]}
			if alpha*float64(step) >= gain { // from step k₀ on
				predictions = append(predictions, p)
			}
			if i == 0 && isPowerOfTwo(step) {
				p.plot(f, fmt.Sprintf("td, with the SDE's line: g = %.3g", gain), float64(step))
			}
		}
		m.add(alpha, predictions, paths)
	}

	// The slope of log error on log(k₀ + k), from the middle of the recorded steps to the last.
	alpha := last(t.Stepsizes)
	steps, td := t.Steps(alpha), t.Exact(model.TD, squaredError, alpha)
	middle := len(steps) / 2
	lengthening := (gain + alpha*float64(last(steps))) / (gain + alpha*float64(steps[middle]))
	power := math.Log(last(td)/td[middle]) / math.Log(lengthening)
	f.State("At g = %.3g TD's error ends up falling as k^%.2f; the theory's limit is k^%.2f.",
		gain, power, -min(1, 2*gain*s.DecayRate))
	m.judge(f, s)
	return nil
}

// solveUnderSchedule solves for the squared error from θ*, over as many steps and stepsizes as it can afford.
func solveUnderSchedule(ctx context.Context, s *measure.Study, gain float64) (*measure.Trial, error) {
	const longest, shortest = 64, 8 // a run has so many times k₀ steps
	t, err := s.NewTrialFrom(s.Origin(), model.Setup{Schedule: model.Schedule{Power: 1, Time: gain}}, "sqerr")
	if err != nil {
		return nil, err
	}
	fits := func() bool { return !t.TooLong() && t.Affordable(claimbudget.OnePart, s.Model) }
	t.Stepsizes = t.Stepsizes[:estimators.PointsToRefute]
	t.Horizon = longest * gain
	for t.Horizon > shortest*gain && !fits() {
		t.Horizon /= 2
	}
	if t.TooLong() {
		return nil, measure.ErrTooCostly
	}
	if !fits() { // the last stepsize costs as much as the rest, and is needed only to refute an order
		t.Stepsizes = t.Stepsizes[:estimators.MinPoints]
	}
	return t, t.Solve(ctx, s.Model)
}
