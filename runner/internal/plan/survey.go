package plan

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model/observable"
	"github.com/tdsde/tdsde/model/tails"
)

// A Survey looks for the rare paths that would make the error bars of a job mislead. A job has one
// only where the problem leaves room for such paths.
type Survey struct {
	tails.Request
	// Final says that its last law stands for all later steps. Otherwise nothing is known of those: either the
	// budget has cut it short, or it is Endless, since the trace is unbounded and has ever longer runs to show.
	Final, Endless bool
}

// addSurveys comes after the floors, and asks each process's stability in a fixed order.
func (v *Variant) addSurveys() {
	for _, j := range v.Jobs() {
		if wanted := j.stepsToSurvey(); wanted > 0 {
			j.Survey = j.affordableSurvey(wanted)
			v.left -= j.SurveyCost()
		}
	}
}

// SurveyCost is that of the job's survey, if it has one.
func (j *Job) SurveyCost() float64 {
	if j.Survey == nil || j.Survey.Steps == 0 {
		return 0
	}
	return j.surveyPrice(j.Survey)
}

func (j *Job) surveyPrice(survey *Survey) float64 {
	work := fmt.Sprintf("survey of %d steps of %s", survey.Steps, survey.Process)
	if survey.Stationary {
		work = "stationary " + work
	}
	return j.Cell.price(work, survey.Cost)
}

// stepsToSurvey returns over how many steps rare paths may come to matter, which is 0 if they cannot.
func (j *Job) stepsToSurvey() float64 {
	c, v := j.Cell, j.Cell.Variant
	s, process := v.System, j.Spec.Process
	bounded := v.Radius > 0 && !j.Spec.Floor
	isNormal := !process.Random() || process.Model().Frozen
	hasNoErrorBar := c.UnstableMoments(process, 2)
	if bounded || isNormal || hasNoErrorBar {
		return 0
	}
	last := len(c.Steps) - 1
	steps := float64(c.Steps[last])
	if j.Spec.Floor || s.ByEpisode { // an episode can be of any length
		steps = math.Inf(1)
	}
	switch {
	case !j.Spec.Floor && j.spreadsBeforeFloor(v.HighestDegree()):
		return min(steps, c.Transitions(last)+tails.SettlingSteps(s))
	case !j.mayHaveHeavyTails():
		return 0
	case !s.Schedule.Constant(): // the tail changes for as long as the stepsize does
		return steps
	}
	return min(steps, tails.SettlingSteps(s))
}

// mayHaveHeavyTails reports whether, at the first stepsize, runs of steps can multiply the error faster than
// they become rare.
func (j *Job) mayHaveHeavyTails() bool {
	v, process := j.Cell.Variant, j.Spec.Process
	alpha := v.System.Iterate.Fastest() * j.Cell.Alpha
	overshoots := process.Discrete() && tails.CanOvershoot(v.System, alpha)
	if overshoots && v.System.Update.Trace != nil { // the test of stability would miss the very runs that are sought
		return true
	}
	found := v.stabilities[process].of(alpha, 2*v.HighestDegree())
	// Where the mean itself grows, instability says nothing of the tails.
	knownToBeUnstable := found.Known && v.System.Stable
	return !found.Stable && (overshoots || knownToBeUnstable)
}

// HighestDegree returns that of the tests and the floor.
func (v *Variant) HighestDegree() int {
	return slices.MaxFunc(v.FloorTests, func(a, b *observable.Test) int { return a.Degree - b.Degree }).Degree
}

// spreadsBeforeFloor reports whether log ‖θ − θ*‖ᵖ gains a variance over 1 before the error reaches its floor, so that
// a few paths come to carry the mean. Far out, tr Γ grows as ν‖θ − θ*‖², and that variance as p²να a unit of time.
func (j *Job) spreadsBeforeFloor(degree int) bool {
	c, s := j.Cell, j.Cell.Variant.System.Base
	alpha := c.Alpha
	steps := min(c.Transitions(len(c.Steps)-1), math.MaxInt/2)
	time := s.Schedule.Elapsed(alpha, int(steps))
	spreads := func(growth float64) bool { return float64(degree*degree)*growth*alpha*time > 1 }
	if s.NoNoise != nil || !spreads(s.StepNorm()*s.StepNorm()*s.Mixing().Scale) { // a quick bound on ν
		return false
	}
	noise := s.Noise(j.Spec.Process)
	if s.Stable {
		floor := alpha * mat.Trace(noise.Covariance(make([]float64, s.D))) / s.Rate()
		timeToFloor := math.Log(floats.Dot(s.Initial, s.Initial)/floor) / (2 * s.Rate())
		time = min(time, timeToFloor)
	}
	return time > 0 && spreads(noise.Growth())
}

// affordableSurvey shortens the steps until they fit. An error bar is part of the paths, so it
// may cost as much as they do.
func (j *Job) affordableSurvey(wanted float64) *Survey {
	v := j.Cell.Variant
	allowed := max(leastCheckCost, v.share(surveyShare), j.Cost())
	if _, askedFor := v.Paths[j.Spec.Process]; !askedFor {
		allowed = min(allowed, v.left)
	}
	settling := tails.SettlingSteps(v.System)
	survey := &Survey{
		Request: tails.Request{
			System:     j.Spec.System,
			Process:    j.Spec.Process,
			Alpha:      j.Cell.Alpha,
			Stationary: j.Spec.Floor,
		},
		Endless: j.Spec.Process.Discrete() && math.IsInf(settling, 1),
	}
	if math.IsInf(wanted, 1) {
		return survey
	}
	for survey.Steps = int(wanted); survey.Steps > 0 && !(j.surveyPrice(survey) <= allowed); {
		survey.Steps = survey.Steps * 3 / 4
	}
	survey.Final = !survey.Endless && survey.Steps >= int(min(wanted, settling))
	return survey
}

// Transitions returns about how many a path has made by a recorded step.
func (c *Cell) Transitions(step int) float64 {
	if s := c.Variant.System; s.ByEpisode {
		return math.Ceil(float64(c.Steps[step]) * s.EpisodeLength())
	}
	return float64(c.Steps[step])
}
