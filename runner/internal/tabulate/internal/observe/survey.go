package observe

import (
	"cmp"
	"context"
	"slices"

	"github.com/tdsde/tdsde/model/tails"
	"github.com/tdsde/tdsde/model/vec"
	"github.com/tdsde/tdsde/runner/internal/pool"
)

// A survey is the laws that a job's plan.Survey found.
type survey struct {
	laws []tails.Law
	// outgrown says that by the last law, runs that are neverDrawn add more to the error than all others, for good.
	outgrown bool
	// skipped says that it was left out, since the tail is light at a larger stepsize.
	skipped bool
}

const (
	// neverDrawn is a probability that no number of paths comes near.
	neverDrawn = 1e-14
	// A tail is light if the points rarer than seldomDrawn add under lightShare to the variance of every test.
	seldomDrawn, lightShare = 1e-6, 0.05
	// shortestRun is the fewest steps in which a tail is taken to be that of a run of steps.
	shortestRun = 8
)

// Surveys returns a task for each process's run and one for its floor. Each goes down the grid.
func (cells Cells) Surveys() (tasks []pool.Task) {
	for _, process := range cells[0].Processes {
		for _, floor := range []bool{false, true} {
			var samples []Sample // without sums, which a survey does not read
			task := pool.Task{Run: func(ctx context.Context) error { return surveyAll(ctx, samples) }}
			for _, c := range cells {
				if job := c.Job(process, floor); job != nil && job.Survey != nil {
					samples = append(samples, Sample{Cell: c, Process: process, Job: job})
					task.Cost += job.SurveyCost()
				}
			}
			if samples != nil {
				tasks = append(tasks, task)
			}
		}
	}
	return tasks
}

// surveyAll is given some jobs by falling stepsize. A smaller stepsize has the lighter tail, over the same steps.
func surveyAll(ctx context.Context, samples []Sample) error {
	lightSteps := 0 // for which the tail is known to be light
	for _, s := range samples {
		planned := s.Job.Survey
		var found survey
		switch {
		case planned.Steps == 0: // the budget covers none
		case planned.Steps <= lightSteps:
			found.skipped = true
		default:
			found = s.survey(ctx)
		}
		if ctx.Err() != nil {
			return ctx.Err()
		}
		s.surveys.Store(s.Job, found)
		if planned.Final && s.System.Schedule.Constant() && s.isLight(found) {
			lightSteps = planned.Steps
		}
	}
	return nil
}

func (s Sample) survey(ctx context.Context) (found survey) {
	planned := s.Job.Survey
	// Only a falling stepsize can damp the rare runs again, and it cannot with a trace that has longer ones to come.
	neverDamped := s.System.Schedule.Constant() || planned.Endless
	for law := range tails.Survey(ctx, planned.Request) {
		found.laws = append(found.laws, law)
		if neverDamped && law.ShareBeyond(neverDrawn, 1) > 1 {
			found.outgrown = true
			break
		}
	}
	return found
}

// isLight reports whether a survey leaves every test its error bar, with the job's first paths and with any more.
func (s Sample) isLight(found survey) bool {
	if len(found.laws) < 2 || found.outgrown {
		return false
	}
	for _, law := range found.laws[len(found.laws)-2:] {
		if share := law.ShareBeyond(seldomDrawn, float64(2*s.HighestDegree())); !(share < lightShare) {
			return false
		}
	}
	// In the first few steps it is single outcomes that are rare, and those are judged on their own.
	found.laws = slices.DeleteFunc(slices.Clone(found.laws), func(law tails.Law) bool { return law.Step < shortestRun })
	firstPaths := min(s.Job.Paths, cmp.Or(s.Job.FirstStage(), s.Job.Paths))
	for _, test := range s.FloorTests {
		if vec.Largest(found.pathsNeeded(test, float64(firstPaths))) > 0 {
			return false
		}
	}
	return true
}

func (s Sample) surveyed() (found survey, done bool) {
	stored, done := s.surveys.Load(s.Job)
	found, _ = stored.(survey)
	return found, done
}
