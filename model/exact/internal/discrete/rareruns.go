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
	// No truncation reflects a run that is rarer than unseenProbability. A moment is still given if such runs add at
	// most the fraction unseenShare to it.
	unseenProbability = 1e-14
	unseenShare       = 1e-9
	// The search follows only a few paths, and so finds somewhat less growth than there is. To make up for that it is
	// asked about the power growthMargin·degree of the error.
	growthMargin = 1.25
	// mostSurveyedSteps bounds the time of a search.
	mostSurveyedSteps = 1 << 24
)

// RareRuns guards against two truncations of a trace that agree on a value which is not the mean.
//
// A run here is a sequence of transitions. One that keeps α times the trace large can multiply the error by more than
// the inverse of its probability, and so decide a moment. Yet no truncation reflects it if that probability is far
// under TraceTolerance. [tails.Survey] searches for such runs.
type RareRuns struct {
	Possible bool // with the largest trace, a step can be large enough to overshoot
	Endless  bool // as for [Equations.HasEndlessRuns], so that no search would do
	survey   tails.Request
}

// RareRuns prepares the search over the steps up to last, or over the long run if stationary is set.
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

// Cost is the cost of the search.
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

// search goes on until the runs under unseenProbability add more than a share to the mean of a power of the error. It
// returns the last step before that, and whether it happened.
func (r RareRuns) search(ctx context.Context, power, share float64) (lastSafe int, exceeded bool) {
	for law := range tails.Survey(ctx, r.survey) {
		if !(law.ShareBeyond(unseenProbability, power) <= share) {
			return lastSafe, true
		}
		lastSafe = law.Step
	}
	return lastSafe, false
}
