package claims

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/tdsde/tdsde/estimators"
	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/runner/tables"
)

var robbinsMonro = claim{
	id: "robbins-monro", source: "§1", assumes: a1a2a3,
	statement: "The regime of decaying stepsizes follows from the SDE, by letting its noise vanish with the stepsize.",
	measurement: "With αₖ = α(1 + k/k₀)^−0.7 and αk₀ a quarter of the horizon: the exact weak errors of the noisiest " +
		"coordinate and of its variance, at five first stepsizes α. With αₖ = g/(k₀ + k): E‖θₖ − θ*‖² from θ*, for TD " +
		"and the SDE from step k₀ to 64k₀, or to as little as 8k₀ where that is too costly, at four α. That is done at g = 3/(2λ), " +
		"where the error should fall as 1/k, and at g = 1/(6λ), where it should fall as k^(−2gλ). It is exact, and simulated " +
		"for TD at the largest α.",
	rule: "Holds if the orders reach 0.75 and 1.75, as for a constant stepsize, and at both g the SDE's relative " +
		"miss from TD falls with an order of at least 0.75 in α. Fails if the mean refutes order 1, or a miss has " +
		"an order under 0.25, so that it remains.",
	x: axis{"step k", true}, y: axis{"E‖θₖ − θ*‖², at the largest α", true},
	test: testRobbinsMonro,
}

func testRobbinsMonro(ctx context.Context, s *study) (f finding, err error) {
	if silent(s.System, model.SDE, s.origin()) {
		return f, noFloor
	}
	critical := 1 / (2 * s.DecayRate)
	return f, errors.Join(
		f.includeMeasured(s.ordersUnderSchedule(ctx)),
		f.includeMeasured(s.errorUnderSchedule(ctx, 3*critical)),
		f.includeMeasured(s.errorUnderSchedule(ctx, critical/3)))
}

func (s *study) ordersUnderSchedule(ctx context.Context) (f finding, err error) {
	system, err := s.varied(s.Initial, model.Setup{Schedule: model.Schedule{Power: 0.7, Time: s.horizon / 4}})
	if err != nil {
		return f, err
	}
	theta := fmt.Sprintf("theta%d", s.noisyCoordinate())
	t, err := s.newTrial(system, theta, "var("+theta+")")
	if err != nil {
		return f, err
	}
	w, err := s.exactErrors(ctx, t, s.diffusion)
	if err != nil {
		return f, err
	}
	s.judgePolynomials(&f, w)
	return f, nil
}

// errorUnderSchedule compares TD with the SDE at the stepsizes gain/(k₀ + k).
func (s *study) errorUnderSchedule(ctx context.Context, gain float64) (f finding, err error) {
	const (
		mostOffsets, fewestOffsets = 64, 8 // the run is so many times k₀ long
		paths                      = 4096
	)
	system, err := s.varied(s.origin(), model.Setup{Schedule: model.Schedule{Power: 1, Time: gain}})
	if err != nil {
		return f, err
	}
	t, err := s.newTrial(system, "sqerr")
	if err != nil {
		return f, err
	}
	t.stepsizes, t.horizon = t.stepsizes[:estimators.PointsToRefute], mostOffsets*gain
	for t.horizon > fewestOffsets*gain && (t.tooLong() || priceOf(t, s.diffusion) > s.left()/2) {
		t.horizon /= 2
	}
	if t.tooLong() {
		return f, tooManyOps
	}
	// Three stepsizes can confirm an order. The fourth, which costs as much again, is needed only to refute one.
	if priceOf(t, s.diffusion) > s.left()/2 {
		t.stepsizes = t.stepsizes[:estimators.MinPoints]
	}
	solutions, err := s.solve(ctx, t, s.diffusion)
	if err != nil {
		return f, err
	}
	largest := t
	largest.stepsizes, largest.processes, largest.paths = t.stepsizes[:1], []model.Process{model.TD}, paths
	set, simulated, err := s.simulate(ctx, largest, 1.0/16)
	if err != nil {
		return f, err
	}

	series := fmt.Sprintf("td, with the SDE's line: g = %.3g", gain)
	var c comparison
	var power float64
	for i, alpha := range t.stepsizes {
		steps := t.steps(alpha)
		td, diffusion := solutions[i].Means[model.TD][0].Values, solutions[i].Means[s.diffusion][0].Values
		if td == nil || diffusion == nil || math.IsNaN(last(td)+last(diffusion)) {
			return f, tooManyOps
		}
		rows := where(set.Moments, func(m tables.Moment) bool { return m.Alpha == alpha })
		var readings []reading
		for k, step := range steps {
			r := reading{predicted: diffusion[k], size: diffusion[k], exact: td[k], simulated: estimateOf(rows, k)}
			if alpha*float64(step) >= gain {
				readings = append(readings, r)
			}
			if i == 0 && step > 0 && step&(step-1) == 0 {
				f.plotReading(series, float64(step), r)
			}
		}
		c.add(alpha, readings, simulated)
		k := len(steps) / 2
		power = math.Log(last(td)/td[k]) / math.Log((gain+alpha*float64(last(steps)))/(gain+alpha*float64(steps[k])))
	}
	f.state("At g = %.3g TD's error ends up falling as k^%.2f; the theory's limit is k^%.2f.",
		gain, power, -min(1, 2*gain*s.DecayRate))
	c.judge(&f, s.refutableFrom())
	return f, nil
}

// estimateOf returns the simulated mean in one of the rows, if there are any.
func estimateOf(rows []tables.Moment, i int) estimators.Estimate {
	if len(rows) == 0 {
		return estimators.Estimate{Mean: none, Stderr: none}
	}
	return estimators.Estimate{Mean: orNone(rows[i].Mean), Stderr: orNone(rows[i].Stderr)}
}
