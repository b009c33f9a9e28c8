package discrete

import (
	"context"
	"math"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/tails"
)

const (
	// Never is the step from which rare runs matter, if they never do.
	Never = math.MaxInt
	// No truncation sees a run that is rarer than unseenProbability. Such runs may add unseenShare to a moment.
	unseenProbability = 1e-14
	unseenShare       = 1e-9
	// A finite ensemble finds somewhat less growth than there is, so it is asked about growthMargin times the degree.
	growthMargin      = 1.25
	mostSurveyedSteps = 1 << 24
)

// RareRuns guards against two truncations of a trace that agree on a value which is not the mean. Neither sees a
// run of transitions that is far rarer than their tolerance, and one that keeps α times the trace large can
// multiply the error by more than it is rare. Package tails searches for those.
type RareRuns struct {
	Possible bool // a step can overshoot, with the largest trace
	Endless  bool // as for [Equations.HasEndlessRuns], so that no search would do
	survey   tails.Request
}

// RareRuns returns those within so many steps, or in the long run.
func (q *Equations) RareRuns(alpha float64, last int, stationary bool) RareRuns {
	s := q.System
	steps := min(tails.SettlingSteps(s), mostSurveyedSteps)
	if !s.ByEpisode && !stationary { // an episode can be of any length
		steps = min(steps, float64(last))
	}
	return RareRuns{
		Possible: q.TraceDim > 0 && tails.CanOvershoot(s, s.Iterate.Fastest()*alpha),
		Endless:  q.HasEndlessRuns(stationary),
		survey:   tails.Request{System: s, Process: model.TD, Alpha: alpha, Steps: int(steps), Stationary: stationary},
	}
}

// HasEndlessRuns reports whether a value is taken over runs of any length, whose trace has no bound.
func (q *Equations) HasEndlessRuns(stationary bool) bool {
	anyLength := stationary || q.System.ByEpisode
	return anyLength && math.IsInf(tails.SettlingSteps(q.System), 1)
}

// Cost is that of the search.
func (r RareRuns) Cost() float64 {
	if r.Possible && !r.Endless {
		return r.survey.Cost()
	}
	return 0
}

// MatterFrom returns the first step at which a truncation may miss a part of the moments of a degree.
func (r RareRuns) MatterFrom(ctx context.Context, degree int) int {
	switch {
	case !r.Possible:
		return Never
	case r.Endless:
		return 1
	}
	lastSafe, _ := r.search(ctx, growthMargin*float64(degree), unseenShare)
	tailHasSettled := r.survey.Steps < mostSurveyedSteps
	switch {
	case lastSafe == r.survey.Steps && tailHasSettled:
		return Never
	case r.survey.System.ByEpisode:
		return 1
	}
	return lastSafe + 1
}

// Dominate reports whether rare runs ever add more to the moments of a degree than the common ones do.
func (r RareRuns) Dominate(ctx context.Context, degree int) bool {
	_, exceeded := r.search(ctx, float64(degree), 1)
	return exceeded
}

// search goes on until the unseen runs add more than a share to a power of the error.
func (r RareRuns) search(ctx context.Context, power, share float64) (lastSafe int, exceeded bool) {
	for law := range tails.Survey(ctx, r.survey) {
		if !(law.ShareBeyond(unseenProbability, power) <= share) {
			return lastSafe, true
		}
		lastSafe = law.Step
	}
	return lastSafe, false
}
