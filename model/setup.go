package model

import (
	"fmt"

	"github.com/tdsde/tdsde/model/internal/numeric"
)

// Setup says where a recursion begins, and how its steps are taken and read.
type Setup struct {
	// Initial is θ₀; nil means 0. With AtFixedPoint, θ₀ is the θ* reached from there.
	Initial      []float64
	AtFixedPoint bool
	// Start is the law of S₀ over the user's states; nil means the stationary law.
	Start []float64

	Sampling    Sampling
	Iterate     Iterate
	AverageFrom float64 // the fraction of the steps that comes before an average begins
	Schedule    Schedule
	ByEpisode   bool // a run counts the transitions that end an episode, and no others
}

// A SetupError reports a setting that does not fit the algorithm, the problem or another setting.
type SetupError struct {
	Key    string // the setting, by its name in an experiment
	Reason string
}

func (e *SetupError) Error() string { return e.Reason }

func refuse(key, format string, args ...any) error {
	return &SetupError{Key: key, Reason: fmt.Sprintf(format, args...)}
}

func (setup Setup) check(u *Update) error {
	isFraction := func(x float64) bool { return x >= 0 && x < 1 }
	initialFits := len(setup.Initial) == u.Width() && numeric.Finite(setup.Initial...)
	scheduled := !setup.Schedule.Constant()
	scheduleFalls := setup.Schedule.Power > 0 && setup.Schedule.Offset(1) > 0
	sampled := setup.Sampling != Sampling{}
	goesByStep := setup.Iterate != Last || scheduled
	switch {
	case setup.Initial != nil && !initialFits:
		return refuse("initial", "initial needs %d finite numbers, one for each feature", u.Width())
	case !isFraction(setup.Sampling.Stay):
		return refuse("sampling", "stay must be at least 0, and under 1")
	case !isFraction(setup.AverageFrom):
		return refuse("average_from", "average_from must be at least 0, and under 1")
	case scheduled && !scheduleFalls:
		return refuse("schedule", "a schedule needs a positive power, and positive steps or time")
	case sampled && u.Trace != nil:
		return refuse("sampling", "a trace (lambda above 0, or etd) adds up successive states, "+
			"which %s sampling does not give; remove sampling, or the trace", setup.Sampling)
	case sampled && setup.ByEpisode:
		return refuse("sampling", "%s sampling gives no whole episodes; remove sampling, or count steps",
			setup.Sampling)
	case setup.Sampling.Independent && setup.Start != nil:
		return refuse("start", "iid sampling draws every state from the stationary law, the first too; remove start")
	case setup.ByEpisode && goesByStep:
		return refuse("episodes", "an average or a schedule goes by the step, and episodes differ in their steps; "+
			"count steps instead")
	}
	return nil
}
