package claims

import (
	"context"
	"math"
	"slices"

	"github.com/tdsde/tdsde/estimators"
	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/exact"
	"github.com/tdsde/tdsde/runner/claims/internal/finding"
	"github.com/tdsde/tdsde/runner/claims/internal/measure"
)

var stepsizeRange = claim{
	id: "stepsize-range", source: "§3.1, Table 1",
	statement: `The stepsizes that keep the SDE stable keep TD stable too, and choosing one needs no knowledge of the
		mixing time.`,
	measurement: `The proof's α₀, and the exact stepsizes at which the second moments of TD and of the SDE stop being
		bounded, on a built-in family of two-state chains that differ only in how often they swap.`,
	rule: `Fails if α₀ is above either limit on some chain. Holds if, besides, the SDE's limit is never above TD's, and
		on the slowest chains α₀ goes as a power of τ_corr within 0.25 of 0. Otherwise it is qualified.`,
	x: axis{"τ_corr", true}, y: axis{"largest stable stepsize", true},
	test: testStepsizeRange,
}

// stepsizeLimits hold, for chains that mix ever more slowly, τ_corr, the proof's α₀ and the two stability limits.
type stepsizeLimits struct{ tau, alpha0, td, sde []float64 }

func testStepsizeRange(_ context.Context, s *measure.Study, f *finding.Finding) error {
	var l stepsizeLimits
	for _, flip := range flips {
		chain := twoState(flip)
		tau := s.MixingOf(chain).TauCorr
		alpha0 := s.BoundsOf(chain).Alpha0
		td, tdKnown := exact.StabilityLimit(chain, model.TD, 2)
		sde, sdeKnown := exact.StabilityLimit(chain, s.Model, 2)
		if !tdKnown || !sdeKnown {
			return finding.Undecidable("A stability limit could not be found.")
		}
		f.Plot(model.TD.String(), tau, td)
		f.Plot(s.Model.String(), tau, sde)
		f.PlotTheory("the proof's α₀", tau, alpha0)
		l = stepsizeLimits{append(l.tau, tau), append(l.alpha0, alpha0), append(l.td, td), append(l.sde, sde)}
	}
	l.judge(f)
	f.Note(familyNote)
	return nil
}

func (l stepsizeLimits) judge(f *finding.Finding) {
	margin := math.Inf(1) // the least ratio of a limit to α₀
	var sdeOverTD []float64
	for i, alpha0 := range l.alpha0 {
		margin = min(margin, l.td[i]/alpha0, l.sde[i]/alpha0)
		sdeOverTD = append(sdeOverTD, l.sde[i]/l.td[i])
	}
	power := powerOfTau(l.tau, l.alpha0)
	f.State("Both limits are at least %.3g times α₀.", margin)
	f.State("On slow chains α₀ goes as τ_corr^%.2f, and the SDE's limit as τ_corr^%.2f.",
		power, powerOfTau(l.tau, l.sde))
	f.State("The SDE's limit is between %.2g and %.3g times TD's.", slices.Min(sdeOverTD), slices.Max(sdeOverTD))

	if margin < 1 {
		f.Fails("A stepsize under α₀ is unstable.")
		return
	}
	f.Holds()
	if slices.Max(sdeOverTD) > 1 {
		f.Qualified("Stability carries over to TD below α₀, but not over the SDE's whole stable range.")
	}
	if math.Abs(power) > estimators.Slack {
		f.Qualified("The range is free of the mixing time only if τ_corr counts as a constant of the problem.")
	}
}
