package claims

import (
	"context"
	"fmt"
	"strings"

	"github.com/tdsde/tdsde/estimators"
	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/diffusion"
	"github.com/tdsde/tdsde/model/observable"
	"github.com/tdsde/tdsde/runner/claims/internal/finding"
	"github.com/tdsde/tdsde/runner/claims/internal/measure"
	"github.com/tdsde/tdsde/runner/internal/plan/claimbudget"
	"github.com/tdsde/tdsde/runner/internal/verdict"
)

var weakOrder = claim{
	id: "weak-order", source: "Thm 3.3", assumes: a1ToA3,
	statement: `Up to any fixed time, the mean of a polynomial of θ differs between TD and the SDE by at most a
		constant times α.`,
	measurement: `The largest gap over time at five stepsizes, exactly and by simulation, for the powers 1 to 4 of the
		noisiest coordinate, the squared error, and that coordinate's variance. Exact gaps go on to smaller stepsizes
		if an order is undecided. The simpler models (no noise, the one-step covariance, noise frozen at θ*) are the
		controls. They have order 1 on polynomials too, but not order 2 on the variance.`,
	rule: `An order is the slope of log gap on log α, exact where that is affordable. Fails if a polynomial's has
		levelled off under 0.75. Holds if none has, all up to degree 2 reach 0.75, and the variance reaches 1.75,
		without which a model with the wrong noise would pass.`,
	x: stepsizeAxis, y: axis{"weak error", true},
	test: testWeakOrder,
}

func testWeakOrder(ctx context.Context, s *measure.Study, f *finding.Finding) error {
	if measure.NoNoise(s.System, measure.OneStep) {
		return errNoNoise
	}
	theta := fmt.Sprintf("theta%d", s.NoisiestCoordinate())
	t, err := s.NewTrial(s.System, theta, theta+"^2", theta+"^3", theta+"^4", "sqerr", "var("+theta+")")
	if err != nil {
		return err
	}
	mean, variance := t.Tests[0], last(t.Tests)
	var rivals []model.Process
	for _, process := range diffusion.Models() {
		if process.Model().Rival && process != s.Model {
			rivals = append(rivals, process)
		}
	}
	simulation := measure.Simulation{
		Processes: []model.Process{model.TD, s.Model}, Stepsizes: t.Stepsizes, Paths: 40_000, Share: claimbudget.All,
	}
	if err := t.SolveOrders(ctx, append(rivals, s.Model)...); err != nil {
		return err
	}
	if _, err := t.Simulate(ctx, simulation); err != nil {
		return err
	}
	t.PlotErrors(f, s.Model, mean, variance)
	judgePolynomials(f, t, t.Orders()...)
	t.NoteBound(f, variance)

	var orders, alike, open []string
	for _, rival := range rivals {
		t.PlotErrors(f, rival, variance)
		order := t.Order(rival, variance)
		orders = append(orders, rival.String()+" "+order.Beside(fitted(t)))
		switch {
		case order.Confirmed():
			alike = append(alike, rival.String())
		case !order.Refuted():
			open = append(open, rival.String())
		}
	}
	f.State("The simpler models on the variance: %s.", strings.Join(orders, ", "))
	if len(alike) > 0 {
		f.Note("At these stepsizes the variance cannot tell the SDE from %s.", strings.Join(alike, " or "))
	}
	if len(open) > 0 {
		f.Note("The affordable stepsizes do not rule out %s.", strings.Join(open, " or "))
	}
	return nil
}

// judgePolynomials applies the rule to the orders on a trial's tests.
// The theorem does not claim order 2 on a variance, so a lower one withholds the confirmation and refutes nothing.
func judgePolynomials(f *finding.Finding, t *measure.Trial, orders ...measure.Order) {
	var measured, refuting, open, openHigher []string
	for i, test := range t.Tests {
		order := orders[i]
		measured = append(measured, test.Name+" "+order.Beside(fitted(t)))
		switch {
		case order.Confirmed():
		case order.Refuted() && test.Kind != observable.Variance:
			refuting = append(refuting, test.Name)
		case test.Degree > measure.DecisiveDegree:
			openHigher = append(openHigher, test.Name)
		default:
			open = append(open, fmt.Sprintf("an order of at least %g on %s", order.Least(), test.Name))
		}
	}
	f.State("Orders over %s: %s.", measure.RangeText(fitted(t)), strings.Join(measured, ", "))
	f.State("A mean needs at least %g, and the variance %g.", leastOrder, verdict.LeastOrder(verdict.VarianceOrder))
	switch {
	case len(refuting) > 0:
		f.Fails("The order is below %g on %s.", leastOrder, strings.Join(refuting, ", "))
	case len(open) > 0:
		f.Unresolved("The stepsizes and paths that are affordable do not confirm %s.", strings.Join(open, ", "))
	default:
		f.Holds()
		if len(openHigher) > 0 {
			f.Note("The order on %s is not decided.", strings.Join(openHigher, " and "))
		}
	}
}

// fitted returns the stepsizes to which an order is fitted, if all have a value.
func fitted(t *measure.Trial) []float64 { return t.Stepsizes[len(t.Stepsizes)-estimators.MaxPoints:] }
