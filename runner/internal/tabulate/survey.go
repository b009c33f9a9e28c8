package tabulate

import (
	"cmp"
	"context"
	"slices"

	"github.com/tdsde/tdsde/model/observable"
	"github.com/tdsde/tdsde/model/tails"
	"github.com/tdsde/tdsde/runner/internal/pool"
)

// A survey is the laws that a job's plan.Survey found.
type survey struct {
	laws []tails.Law
	// lost says that rare runs had outgrown all the others for good by the last of them.
	lost bool
	// needless says that it was left out, since the tail is light at a larger stepsize.
	needless bool
}

// surveyTasks returns a task for each process's run and each one's floor, which goes down the grid.
func (r *Results) surveyTasks() (tasks []pool.Task) {
	for _, process := range r.Processes {
		for _, floor := range []bool{false, true} {
			var samples []sample
			price := 0.0
			for _, c := range r.cells {
				if j := c.plan.Job(process, floor); j != nil && j.Survey != nil {
					samples, price = append(samples, sample{cell: c, process: process, job: j}), price+j.SurveyCost()
				}
			}
			if samples != nil {
				tasks = append(tasks, pool.Task{Cost: price, Run: func(ctx context.Context) error { return surveyAll(ctx, samples) }})
			}
		}
	}
	return tasks
}

// surveyAll is given some jobs by falling stepsize. A smaller stepsize has the lighter tail, over the same steps.
func surveyAll(ctx context.Context, samples []sample) error {
	lightFor := 0 // steps
	for _, s := range samples {
		found, planned := survey{needless: true}, s.job.Survey
		if planned.Steps > lightFor || planned.Steps == 0 {
			found = s.survey(ctx)
		}
		if ctx.Err() != nil {
			return ctx.Err()
		}
		s.theory.surveys.Store(s.job, found)
		if planned.Final && s.System.Schedule.Constant() && s.isLight(found) {
			lightFor = planned.Steps
		}
	}
	return nil
}

func (s sample) survey(ctx context.Context) (found survey) {
	planned := s.job.Survey
	if planned.Steps == 0 {
		return found
	}
	for law := range tails.Survey(ctx, planned.Request) {
		found.laws = append(found.laws, law)
		// Only a falling stepsize can damp them again, and it cannot with a trace that has still longer runs to come.
		found.lost = (s.System.Schedule.Constant() || planned.Endless) && law.ShareBeyond(neverDrawn, 1) > 1
		if found.lost {
			break
		}
	}
	return found
}

// isLight reports whether a survey leaves every test its error bar, with the job's first paths and with any more.
func (s sample) isLight(found survey) bool {
	if len(found.laws) < 2 || found.lost {
		return false
	}
	for _, law := range found.laws[len(found.laws)-2:] {
		if !(law.ShareBeyond(seldomDrawn, float64(2*s.HighestDegree())) < lightShare) {
			return false
		}
	}
	// In the first few steps it is single outcomes that are rare, and those are judged on their own.
	found.laws = slices.DeleteFunc(slices.Clone(found.laws), func(l tails.Law) bool { return l.Step < shortestRun })
	paths := float64(min(s.job.Paths, cmp.Or(s.job.FirstStage(), s.job.Paths)))
	return !slices.ContainsFunc(s.FloorTests, func(test *observable.Test) bool {
		return slices.ContainsFunc(found.pathsNeeded(test, paths), func(needed float64) bool { return needed > 0 })
	})
}

func (s sample) surveyed() (found survey, done bool) {
	stored, done := s.theory.surveys.Load(s.job)
	found, _ = stored.(survey)
	return found, done
}

func (s sample) awaitsSurvey() bool {
	_, done := s.surveyed()
	return s.job.Survey != nil && !done
}
