package exact

import (
	"context"
	"math"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/tails"
)

// Two truncations of a trace can agree on a value that is not the mean. Neither sees a run that is far rarer than their
// tolerance, and one that keeps α times the trace large can multiply the error by more than it is rare.

// neverRare is the step from which such runs matter, if they never do.
const neverRare = math.MaxInt

// rareRunSurvey returns the survey that would show those runs within so many steps, and false if there can be none.
func (f *frame) rareRunSurvey(alpha float64, last int, stationary bool) (tails.Request, bool) {
	s, steps := f.system, float64(last)
	if s.ByEpisode || stationary { // an episode can be of any length
		steps = math.Inf(1)
	}
	steps = min(steps, tails.SettlingSteps(s), mostSurveyedSteps)
	request := tails.Request{System: s, Process: model.TD, Alpha: alpha, Steps: int(steps), Stationary: stationary}
	return request, f.traceDim > 0 && tails.CanOvershoot(s, s.Iterate.Fastest()*alpha)
}

// endlessRuns reports whether a value is taken over runs of any length, whose trace has no bound.
func (f *frame) endlessRuns(stationary bool) bool {
	return (stationary || f.system.ByEpisode) && math.IsInf(tails.SettlingSteps(f.system), 1)
}

// rareRunsCost is that of rareRunsFrom.
func (f *frame) rareRunsCost(alpha float64, last int, stationary bool) float64 {
	if survey, needed := f.rareRunSurvey(alpha, last, stationary); needed && !f.endlessRuns(stationary) {
		return survey.Cost()
	}
	return 0
}

// rareRunsFrom returns the first step of a run at which a truncation may miss a part of the moments of a degree.
func (f *frame) rareRunsFrom(ctx context.Context, alpha float64, last, degree int, stationary bool) int {
	survey, needed := f.rareRunSurvey(alpha, last, stationary)
	switch {
	case !needed:
		return neverRare
	case f.endlessRuns(stationary):
		return 1
	}
	vouched := 0
	for law := range tails.Survey(ctx, survey) {
		// A finite ensemble finds somewhat less growth than there is, so the power is taken higher than the degree.
		if !(law.ShareBeyond(unseenProbability, growthMargin*float64(degree)) <= unseenShare) {
			break
		}
		vouched = law.Step
	}
	switch {
	case vouched == survey.Steps && survey.Steps < mostSurveyedSteps:
		return neverRare
	case f.system.ByEpisode:
		return 1
	}
	return vouched + 1
}

// vouchFor returns the verdict on a degree on which the truncations agree, unless it is that the
// moments are stable and runs too rare for them to see carry those moments.
func (p dynamics) vouchFor(agreed verdict, degree int, work *allowance) verdict {
	survey, needed := p.rareRunSurvey(p.alpha, 0, true)
	if agreed != stable || !needed {
		return agreed
	}
	if p.endlessRuns(true) || !work.spend(survey.Cost()) {
		return undecided
	}
	for law := range tails.Survey(work.ctx, survey) {
		if !(law.ShareBeyond(unseenProbability, float64(degree)) <= 1) {
			return unstable
		}
	}
	return stable
}
