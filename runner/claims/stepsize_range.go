package claims

import (
	"context"
	"math"

	"github.com/tdsde/tdsde/estimators"
	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/exact"
)

var stepsizeRange = claim{
	id: "stepsize-range", source: "§3.1, Table 1",
	statement: "The stepsizes that keep the SDE stable keep TD stable too, and choosing one needs no knowledge of the mixing time.",
	measurement: "The proof's α₀, and the exact stepsizes at which the second moments of TD and of the SDE stop being bounded, " +
		"on a built-in family of two-state chains that differ only in how often they swap.",
	rule: "Fails if α₀ is above either limit on some chain. Holds if, besides, the SDE's limit is never above TD's, and on the " +
		"slowest chains α₀ goes as a power of τ_corr within 0.25 of 0. Otherwise it is qualified.",
	x: axis{"τ_corr", true}, y: axis{"largest stable stepsize", true},
	test: testStepsizeRange,
}

// limits are the stepsizes of one chain.
type limits struct{ tau, alpha0, td, sde float64 }

func testStepsizeRange(_ context.Context, s *study) (f finding, err error) {
	var family []limits
	for _, flip := range flips {
		system, err := twoState(flip)
		if err != nil {
			return f, err
		}
		td, tdKnown := exact.StabilityLimit(system, model.TD, 2)
		sde, sdeKnown := exact.StabilityLimit(system, s.diffusion, 2)
		if !tdKnown || !sdeKnown {
			return f, undecidable("A stability limit could not be found.")
		}
		l := limits{s.mixing(system).TauCorr, s.bounds(system).Alpha0, td, sde}
		f.plot(model.TD.String(), l.tau, l.td, none)
		f.plot(s.diffusion.String(), l.tau, l.sde, none)
		f.plot("the proof's α₀", l.tau, none, l.alpha0)
		family = append(family, l)
	}
	judgeLimits(&f, family)
	f.note(familyNote)
	return f, nil
}

// judgeLimits takes the chains by slower mixing.
func judgeLimits(f *finding, family []limits) {
	margin, low, high := math.Inf(1), math.Inf(1), 0.0
	var proved, actual []estimators.Point
	for _, l := range family {
		margin, low, high = min(margin, l.td/l.alpha0, l.sde/l.alpha0), min(low, l.sde/l.td), max(high, l.sde/l.td)
		proved = append(proved, estimators.Point{Alpha: l.tau, Error: l.alpha0})
		actual = append(actual, estimators.Point{Alpha: l.tau, Error: l.sde})
	}
	provedFit, _ := estimators.FitOrder(proved[len(proved)-slowest:])
	actualFit, _ := estimators.FitOrder(actual[len(actual)-slowest:])
	f.state("Both limits are at least %.3g times α₀. On slow chains α₀ goes as τ_corr^%.2f, and the SDE's limit as τ_corr^%.2f. "+
		"The SDE's limit is between %.2g and %.3g times TD's.", margin, provedFit.Order, actualFit.Order, low, high)
	if margin < 1 {
		f.conclude(fails, "A stepsize under α₀ is unstable.")
		return
	}
	f.outcome = holds
	if high > 1 {
		f.conclude(qualified, "Stability carries over to TD below α₀, but not over the SDE's whole stable range.")
	}
	if math.Abs(provedFit.Order) > estimators.Slack {
		f.conclude(qualified, "The range is free of the mixing time only if τ_corr counts as a constant of the problem.")
	}
}
