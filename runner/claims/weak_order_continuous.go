package claims

import (
	"context"
	"fmt"

	"github.com/tdsde/tdsde/estimators"
	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/diffusion"
)

var weakOrderContinuous = claim{
	id: "weak-order-continuous", source: "App. C", assumes: a1a2a3,
	statement: "Order 1 needs no smoothness: it is enough that the test function is continuous and grows no faster than a polynomial.",
	measurement: "The simulated weak error of |θⱼ − θⱼ(0)|^½, for the noisiest coordinate j, at five stepsizes that reach down to " +
		"where an order on that test may be refuted. The test is rough only near the start, so the run lasts no more than 2/‖A‖₂. " +
		"The control is the smooth (θⱼ − θⱼ(0))² on the same paths.",
	rule: "Fails if the 95% interval of the order lies below 0.75, the local slopes have settled there, and the control does not refute " +
		"order 1 as well. Holds if the interval lies above 0.75.",
	x: stepsizeAxis, y: axis{"weak error", true},
	test: testWeakOrderContinuous,
}

func testWeakOrderContinuous(ctx context.Context, s *study) (f finding, err error) {
	if noiseless(s.System, diffusion.IID) {
		return f, noNoise
	}
	j := s.noisyCoordinate()
	moved := fmt.Sprintf("(err%d - (%v))", j, s.Initial[j-1])
	t, err := s.newTrial(s.System, "sqrt(abs"+moved+")", moved+"^2")
	if err != nil {
		return f, err
	}
	t.horizon, t.tests[0].Name = min(t.horizon, model.PowerOfTwoBelow(2/s.Rate())), fmt.Sprintf("|θ%d − θ%[1]d(0)|^½", j)
	refutable := s.RefutableFrom(model.Question{Horizon: t.horizon, Rough: t.tests[0].Gradient})
	t.stepsizes = s.halvingFrom(8*refutable, t.horizon, len(t.stepsizes))
	w, err := s.settle(ctx, t, 1)
	if err != nil {
		return f, err
	}
	rough, smooth := w.decay(s.diffusion, 0), w.decay(s.diffusion, 1)
	w.plot(&f, t.tests[0].Name, s.diffusion, 0)
	w.plot(&f, "smooth control", s.diffusion, 1)
	w.plotOrder(&f, "order 1", 1, rough)
	f.state("Orders over %s, with j = %d: |θⱼ − θⱼ(0)|^½ %s, the smooth control %s. Each needs at least %s.",
		stepsizeRangeText(t.stepsizes), j, rough.on(t.stepsizes), smooth.on(t.stepsizes), needed(1))
	if row, _ := w.at(s.diffusion, 0, len(t.stepsizes)-1); row.Error != nil {
		f.state("At the smallest stepsize the gap is %.3g·α, at step %.0f.", *row.Error/row.Alpha, *row.Time/row.Alpha)
	}
	s.judgeContinuous(&f, rough, smooth)
	w.noteBound(&f, s.diffusion, 0, 1)
	return f, nil
}

func (s *study) judgeContinuous(f *finding, rough, smooth decay) {
	switch verdict := rough.verdict(1); {
	case verdict == estimators.Consistent:
		f.conclude(holds, "This is one test function on one problem, and another may still refute the claim.")
	case verdict != estimators.Inconsistent:
		f.conclude(unresolved, "The stepsizes and paths that are affordable do not settle the order.")
	case smooth.verdict(1) == estimators.Inconsistent:
		f.conclude(unresolved, "The smooth control misses order 1 too, so the lack of smoothness is not shown to be the cause.")
	default:
		f.conclude(fails, "A continuous test of slow growth has an order below %s.", needed(1))
	}
}
