package claims

import (
	"context"
	"fmt"

	"github.com/tdsde/tdsde/estimators"
	"github.com/tdsde/tdsde/model"
)

var weakOrderContinuous = claim{
	id: "weak-order-continuous", source: "App. C", assumes: a1a2a3,
	statement: "Order 1 needs no smoothness: it is enough that the test function is continuous and grows no faster than a polynomial.",
	measurement: "The simulated weak error of |θⱼ − θⱼ(0)|^½, for the noisiest coordinate j, at five stepsizes. " +
		"The control is the smooth (θⱼ − θⱼ(0))² on the same paths.",
	rule: "Fails if the 95% interval of the order lies below 0.75, the local slopes have settled there, and the control does not refute " +
		"order 1 as well. Holds if the interval lies above 0.75.",
	x: stepsizeAxis, y: axis{"weak error", true},
	test: testWeakOrderContinuous,
}

func testWeakOrderContinuous(ctx context.Context, s *study) (f finding, err error) {
	if noiseless(s.System, model.IID) {
		return f, noNoise
	}
	j := s.noisyCoordinate()
	moved := fmt.Sprintf("(err%d - (%v))", j, s.Initial[j-1])
	t, err := s.newTrial(s.System, "sqrt(abs"+moved+")", moved+"^2")
	if err != nil {
		return f, err
	}
	t.processes, t.paths = []model.Process{model.TD, s.diffusion}, 100_000
	w, _, err := s.simulatedErrors(ctx, t)
	if err != nil {
		return f, err
	}
	rough, smooth := w.decay(s.diffusion, 0), w.decay(s.diffusion, 1)
	w.plot(&f, fmt.Sprintf("|θ%d − θ%[1]d(0)|^½", j), s.diffusion, 0)
	w.plot(&f, "smooth control", s.diffusion, 1)
	w.plotOrder(&f, "order 1", 1, rough)
	f.state("Orders over %s, with j = %d: |θⱼ − θⱼ(0)|^½ %s, the smooth control %s.",
		stepsizeRangeText(t.stepsizes), j, rough, smooth)
	if row, _ := w.at(s.diffusion, 0, len(t.stepsizes)-1); row.Error != nil {
		f.state("At the smallest stepsize the gap is %.3g·α, at step %.0f.", *row.Error/row.Alpha, *row.Time/row.Alpha)
	}
	s.judgeContinuous(&f, rough, smooth)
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
		f.conclude(fails, "A continuous test of slow growth has an order below 1.")
	}
}
