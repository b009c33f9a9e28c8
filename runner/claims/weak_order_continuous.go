package claims

import (
	"context"
	"fmt"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/runner/claims/internal/finding"
	"github.com/tdsde/tdsde/runner/claims/internal/measure"
	"github.com/tdsde/tdsde/runner/internal/verdict"
)

var weakOrderContinuous = claim{
	id: "weak-order-continuous", source: "App. C", assumes: a1ToA3,
	statement: `Order 1 needs no smoothness: it is enough that the test function is continuous and grows no faster than
		a polynomial.`,
	measurement: `The simulated weak error of |θⱼ − θⱼ(0)|^½, for the noisiest coordinate j, at five stepsizes that
		reach down to where an order on that test may be refuted. The test is rough only near the start, so the run
		lasts no more than 2/‖A‖₂. The control is the smooth (θⱼ − θⱼ(0))² on the same paths.`,
	rule: `Fails if the 95% interval of the order lies below 0.75, the local slopes have levelled off there, and
		the control does not refute order 1 as well. Holds if the interval lies above 0.75.`,
	x: stepsizeAxis, y: axis{"weak error", true},
	test: testWeakOrderContinuous,
}

func testWeakOrderContinuous(ctx context.Context, s *measure.Study, f *finding.Finding) error {
	if measure.NoNoise(s.System, measure.OneStep) {
		return errNoNoise
	}
	j := s.NoisiestCoordinate()
	moved := fmt.Sprintf("(err%d - (%v))", j, s.Initial[j-1]) // θⱼ − θⱼ(0)
	t, err := s.NewTrial(s.System, "sqrt(abs"+moved+")", moved+"^2")
	if err != nil {
		return err
	}
	rough, smooth := t.Tests[0], t.Tests[1]
	rough.Name = fmt.Sprintf("|θ%d − θ%[1]d(0)|^½", j)
	t.Horizon = min(t.Horizon, model.PowerOfTwoBelow(2/s.Rate()))
	refutable := verdict.Question{System: s.System, Horizon: t.Horizon, Test: rough}.RefutableFrom()
	t.Stepsizes = s.StepsizesFrom(8*refutable, t.Horizon)
	if err := t.SimulateOrders(ctx, rough); err != nil {
		return err
	}

	order, control := t.Order(s.Model, rough), t.Order(s.Model, smooth)
	t.PlotErrorsAs(f, rough.Name, s.Model, rough)
	t.PlotErrorsAs(f, "smooth control", s.Model, smooth)
	order.PlotExpected(f, "order 1")
	f.State("Orders over %s, with j = %d: |θⱼ − θⱼ(0)|^½ %s, the smooth control %s. Each needs at least %g.",
		measure.RangeText(t.Stepsizes), j, order.Beside(t.Stepsizes), control.Beside(t.Stepsizes), leastOrder)
	if row := t.SimulatedError(s.Model, rough, last(t.Stepsizes)); row.Error != nil {
		f.State("At the smallest stepsize the gap is %.3g·α, at step %.0f.", *row.Error/row.Alpha, *row.Time/row.Alpha)
	}
	judgeContinuous(f, order, control)
	t.NoteBound(f, rough)
	return nil
}

func judgeContinuous(f *finding.Finding, rough, smooth measure.Order) {
	switch {
	case rough.Confirmed():
		f.Holds()
		f.Note("This is one test function on one problem, and another may still refute the claim.")
	case !rough.Refuted():
		f.Unresolved(orderIsOpen)
	case smooth.Refuted():
		f.Unresolved("The smooth control misses order 1 too, so the lack of smoothness is not shown to be the cause.")
	default:
		f.Fails("A continuous test of slow growth has an order below %g.", leastOrder)
	}
}
