package settle

import (
	"fmt"
	"math"
	"sync"

	"github.com/tdsde/tdsde/estimators"
	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/runner/internal/plan"
	"github.com/tdsde/tdsde/runner/internal/tabulate/internal/reason"
	"github.com/tdsde/tdsde/runner/internal/tabulate/internal/weakerror"
	"github.com/tdsde/tdsde/runner/internal/verdict"
	"github.com/tdsde/tdsde/runner/tables"
)

// Advice says why a verdict is unresolved, and what would settle it.
type Advice struct {
	reason.Reason
	Paths, Alpha *float64 // nil unless they would
	// Budget is a cost under which the run would take those paths or stepsizes by itself, or 0.
	Budget float64
}

// An Adviser advises on the verdicts that a run has left open.
type Adviser struct {
	*Settler
	done plan.Stage
	// unlimited gives what would settle the simulated verdicts, whatever it costs.
	unlimited func() []proposal
}

// Adviser is given all the series, and the paths behind them.
func (s *Settler) Adviser(all []weakerror.Series, done plan.Stage) *Adviser {
	return &Adviser{s, done, sync.OnceValue(func() []proposal { return s.proposals(all, done, math.Inf(1)) })}
}

// Advise explains the open verdict of one source, tables.Simulated or tables.Exact.
func (a *Adviser) Advise(series weakerror.Series, source string, result verdict.Result) (advice Advice) {
	open := openVerdict{a.Variant, series, result}
	switch {
	case result.OnlyOnGrid:
		advice = open.passesOnlyOnGrid()
	case source == tables.Exact:
		advice = open.adviseExact()
	default:
		advice = open.adviseSimulated()
	}
	if source == tables.Exact {
		advice.Budget = a.budgetForExact(series, advice.Alpha)
	} else {
		advice.Budget = a.budgetForSimulated(series.Key, advice.Code)
	}
	return advice
}

// An openVerdict is a series, with the unresolved result of one source.
type openVerdict struct {
	variant *weakerror.Variant
	weakerror.Series
	verdict.Result
}

// state says in a few words where the verdict stands.
func (o openVerdict) state() string {
	least := verdict.LeastOrder(o.Order)
	switch {
	case o.Fit == nil:
		return fmt.Sprintf("too few stepsizes give a precise error, and a fit needs %d", estimators.MinPoints)
	case o.Doubt == estimators.Coarse:
		return "these stepsizes are too large to refute the order"
	case o.Doubt == estimators.Noisy && o.Fit.High < least:
		return "the order is low, but the noise leaves open whether the slope has levelled off"
	case o.Doubt == estimators.Noisy:
		return fmt.Sprintf("the noise leaves open whether the order reaches %g", least)
	}
	return "the slope is still changing with α"
}

// adviseExact explains an exact verdict, which has gone as far down as it could.
func (o openVerdict) adviseExact() Advice {
	if len(o.Stable) == 0 {
		return o.tooFewStepsizes()
	}
	var obstacle reason.Reason // at the smallest stepsize that has one
	for _, c := range o.Stable {
		obstacle = c.NoExact.Or(obstacle)
	}
	switch smallest := o.Stable[len(o.Stable)-1]; {
	case smallest.Exact.Vanishing:
		return because(tables.ReasonRounding, "%s, and the errors at smaller stepsizes are 0", o.state())
	case smallest.NoExact.Given(), obstacle.Given() && o.Fit == nil:
		return o.blockedBy(obstacle)
	case o.Fit == nil:
		return o.tooFewStepsizes()
	}
	alpha := o.stepsizeToSettle()
	return goDownTo(alpha, "%s; it takes stepsizes down to about %s", o.state(), powerOfTwo(alpha))
}

// adviseSimulated explains a simulated verdict. It asks for paths only if they are likely to settle it.
func (o openVerdict) adviseSimulated() Advice {
	if paths, byExact := evenPathsToSettle(o.Series); paths > 0 {
		format := "%s; it would take at least %s paths"
		if byExact {
			format = "%s; about %s paths would decide it"
		}
		advice := because(tables.ReasonPaths, format, o.state(), reason.Paths(paths))
		advice.Paths = &paths
		return advice
	}

	var obstacle, atSmallest reason.Reason
	var measured, withinRounding int
	for _, c := range o.Stable {
		if c.BelowGrid {
			break
		}
		obstacle, atSmallest = c.NoPeak.Or(obstacle), c.NoPeak
		if c.Peak == nil {
			continue
		}
		measured++
		if c.Peak.Value <= 2*c.Rounding {
			withinRounding++
		}
	}
	switch tooFew := measured < estimators.MinPoints; {
	case atSmallest.Given(), obstacle.Given() && tooFew:
		return o.blockedBy(obstacle)
	case tooFew:
		return o.tooFewStepsizes()
	case measured-withinRounding < estimators.MinPoints:
		return because(tables.ReasonRounding, "the simulated errors are within rounding")
	case o.Fit == nil: // from noise, the integrator's bias, or peaks between the recorded steps
		return because(tables.ReasonNoErrorBar, "the errors' intervals are too wide to say how many paths would help")
	}
	return o.pathsWouldNotHelp()
}

func (o openVerdict) pathsWouldNotHelp() Advice {
	const mostSimulatedSteps = 1 << 24
	if o.Doubt == estimators.Noisy { // so the noise is not to blame
		o.Doubt = estimators.Bending
	}
	alpha := o.stepsizeToSettle()
	advice := goDownTo(alpha,
		"%s; more paths would not help; it takes stepsizes down to about %s", o.state(), powerOfTwo(alpha))
	if steps := o.variant.Horizon / alpha; steps > mostSimulatedSteps {
		advice.Words += fmt.Sprintf(", whose %.2g steps a path are too many to simulate", steps)
	}
	return advice
}

func (o openVerdict) blockedBy(obstacle reason.Reason) Advice {
	if o.Fit != nil {
		obstacle.Words = o.state() + "; at smaller stepsizes, " + obstacle.Words
	}
	return Advice{Reason: obstacle}
}

// tooFewStepsizes asks for enough of them to give either verdict.
func (o openVerdict) tooFewStepsizes() Advice {
	stable := o.variant.Smallest().Alpha
	for o.variant.Unstable(o.Model, stable) && stable > 0 {
		stable /= 2
	}
	alpha := model.PowerOfTwoBelow(stable / (1 << (estimators.PointsToRefute - 1)))
	return goDownTo(alpha, "an order needs %d stepsizes below the stability limits; go down to %s",
		estimators.MinPoints, powerOfTwo(alpha))
}

// stepsizeToSettle returns the stepsize that a fit should reach: that of an exact verdict, if there is one.
func (o openVerdict) stepsizeToSettle() float64 {
	reached := o.Fit.Points[0].Alpha
	if byExact := o.Exact(); byExact.Settled() && byExact.Fit != nil {
		return model.PowerOfTwoBelow(min(byExact.Fit.Points[0].Alpha, reached) / 2)
	}
	if refutable := o.RefutableFrom(); refutable > 0 {
		return model.PowerOfTwoBelow(min(refutable, reached/4))
	}
	return model.PowerOfTwoBelow(reached / 4)
}

// passesOnlyOnGrid explains the verdict on a rival that has the expected order at the fitted stepsizes alone: its
// error is C·α^Order + size·α^lowerOrder, and the first term still hides the second.
func (o openVerdict) passesOnlyOnGrid() Advice {
	size, lowerOrder := o.LowerOrderTerm(), math.Floor(verdict.LeastOrder(o.Order))
	term := fmt.Sprintf("%.2g", size)
	if lowerOrder > 0 {
		term += "α"
	}
	// The two terms of the error are equal at the crossing, and the lower leads some halvings later.
	crossing := math.Pow(size/o.Fit.Constant(o.Order), 1/(o.Order-lowerOrder))
	alpha := model.PowerOfTwoBelow(min(crossing, o.Fit.Points[0].Alpha) / (1 << estimators.PointsToRefute))
	return goDownTo(alpha,
		"the order holds only at these stepsizes, since the error has a term of %s, which is of order %g; "+
			"it takes stepsizes down to about %s to show that", term, lowerOrder, powerOfTwo(alpha))
}

func because(code, format string, details ...any) Advice {
	return Advice{Reason: reason.New(code, format, details...)}
}

func goDownTo(alpha float64, format string, details ...any) Advice {
	return Advice{Reason: reason.New(tables.ReasonStepsizes, format, details...), Alpha: &alpha}
}

// powerOfTwo writes the largest that is at most alpha.
func powerOfTwo(alpha float64) string { return fmt.Sprintf("2^%d", math.Ilogb(alpha)) }
