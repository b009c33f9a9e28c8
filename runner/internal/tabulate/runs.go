package tabulate

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/tdsde/tdsde/estimators"
	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/observable"
	"github.com/tdsde/tdsde/model/tails"
	"github.com/tdsde/tdsde/runner/internal/pool"
	"github.com/tdsde/tdsde/runner/tables"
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
		if planned.Final && s.System.Schedule.Constant() && found.endsLight(2*s.HighestDegree()) {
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
		found.lost = (s.System.Schedule.Constant() || !planned.Final) && law.ShareBeyond(neverDrawn, 1) > 1
		if found.lost {
			break
		}
	}
	return found
}

// endsLight reports whether rare paths add next to nothing to a power of the error, in the last two laws.
func (s survey) endsLight(power int) bool {
	isHeavy := func(law tails.Law) bool { return !(law.ShareBeyond(seldomDrawn, float64(power)) < lightShare) }
	return len(s.laws) >= 2 && !slices.ContainsFunc(s.laws[len(s.laws)-2:], isHeavy)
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

// rareRuns returns, by recorded step, whether runs of steps that are too rare to be drawn carry a test's mean.
func (s sample) rareRuns(test *observable.Test) []reason {
	found, _ := s.surveyed()
	doubts, carried := make([]reason, len(s.steps)), found.carriedByRarePaths(test, float64(s.paths()))
	for step := 1; step < len(doubts); step++ {
		after, _ := slices.BinarySearchFunc(found.laws, s.steps[step], func(l tails.Law, k int) int { return l.Step - k })
		switch degree := 2 * test.Degree; {
		case degree > 0 && s.plan.UnstableMoments(s.process, degree):
			doubts[step] = noErrorBar(tables.ReasonNoErrorBar,
				"the moments of degree %d of %s are unstable at this stepsize", degree, s.process)
		case s.System.ByEpisode || after == len(found.laws):
			doubts[step] = s.afterTheSurvey(carried)
		case carried[after] || carried[max(after-1, 0)]: // the laws on either side
			doubts[step] = s.rarePathsReason()
		}
		// An average keeps what it has taken in.
		if s.System.Iterate != model.Last && s.steps[step-1] > s.System.AverageStart(s.last()) {
			doubts[step] = doubts[step].or(doubts[step-1])
		}
	}
	return doubts
}

// afterTheSurvey is rareRuns for every step after the last law, given which of the laws are carried by rare paths.
func (s sample) afterTheSurvey(carried []bool) reason {
	found, done := s.surveyed()
	switch planned := s.job.Survey; {
	case planned == nil || found.needless:
		return reason{}
	case !done:
		return noErrorBar(tables.ReasonNotComputed, "the run is not finished, and rare paths may matter here")
	case !planned.Final && (found.lost || s.System.ByEpisode):
		return noErrorBar(tables.ReasonNoErrorBar, "the trace is unbounded, and runs too long to be drawn carry this mean")
	case !planned.Final || len(carried) == 0:
		return noErrorBar(tables.ReasonNotComputed, "rare paths may carry this mean, and the budget does not cover the search for them")
	case found.lost || carried[max(len(carried)-2, 0)]:
		return s.rarePathsReason()
	}
	return reason{}
}

// carriedByRarePaths says of each law whether so many paths would miss those that carry a test. An ensemble is
// a small sample itself, so a law counts only if a neighbour bears it out, or if it is the last.
func (s survey) carriedByRarePaths(test *observable.Test, paths float64) []bool {
	alone, carried := make([]bool, len(s.laws)), make([]bool, len(s.laws))
	for i, law := range s.laws {
		_, alone[i] = estimators.Undrawn(slices.Values(deviations(law, test, paths)), paths)
	}
	for i := range carried {
		carried[i] = alone[i] && (i+1 == len(alone) || alone[i+1] || i > 0 && alone[i-1])
	}
	return carried
}

func (s sample) rarePathsReason() reason {
	return noErrorBar(tables.ReasonNoErrorBar, "rare paths of %s, on which the error is far larger, carry this mean", s.process)
}

// deviations returns the law of how far one path moves the estimate of a test, by falling size.
func deviations(law tails.Law, test *observable.Test, paths float64) []estimators.Atom {
	probabilities, values := law.Values(test.Value, test.Degree)
	atoms := make([]estimators.Atom, len(values))
	for i := range atoms {
		atoms[i] = estimators.Atom{Probability: probabilities[i], Size: values[i]}
	}
	centre(atoms, paths)
	if test.Kind != observable.Mean { // a variance or a skewness is the mean of a power
		for i := range atoms {
			atoms[i].Size = math.Pow(atoms[i].Size, float64(test.Degree))
		}
		centre(atoms, paths)
	}
	slices.SortFunc(atoms, func(a, b estimators.Atom) int { return cmp.Compare(math.Abs(b.Size), math.Abs(a.Size)) })
	return atoms
}

// centre subtracts the mean of the atoms that are not rare, and scales the likely ones to about 1. The first is the likeliest.
func centre(atoms []estimators.Atom, paths float64) {
	first, total, shift, spread := atoms[0].Size, 0.0, 0.0, 0.0
	for i, a := range atoms {
		if i == 0 || a.Probability*max(paths, leastCentring) >= 1 {
			total += a.Probability
			shift += a.Probability * (a.Size - first)
			spread += a.Probability * math.Abs(a.Size-first)
		}
	}
	for i := range atoms {
		atoms[i].Size = (atoms[i].Size - first - shift/total) / cmp.Or(spread, 1)
	}
}
