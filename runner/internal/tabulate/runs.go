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
	"github.com/tdsde/tdsde/runner/internal/plan"
	"github.com/tdsde/tdsde/runner/tables"
)

// A survey is the laws that a job's plan.Survey found.
type survey struct {
	laws []tails.Law
	// lost says that rare runs had outgrown all the others for good by the last of them.
	lost bool
}

func (c *cell) survey(ctx context.Context, j *plan.Job) error {
	var found survey
	if j.Survey.Steps > 0 {
		for law := range tails.Survey(ctx, j.Survey.Request) {
			found.laws = append(found.laws, law)
			// An unbounded trace has still longer runs to come.
			if found.lost = !j.Survey.Final && law.ShareBeyond(neverDrawn, 1) > 1; found.lost {
				break
			}
		}
	}
	if ctx.Err() == nil {
		c.theory.surveys.Store(j, found)
	}
	return ctx.Err()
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
	doubts, paths := make([]reason, len(s.steps)), float64(s.paths())
	found, _ := s.surveyed()
	byLaw := make([]reason, len(found.laws))
	for i, law := range found.laws {
		byLaw[i] = s.undrawnRuns(law, test, paths)
	}
	for step := 1; step < len(doubts); step++ {
		switch degree := 2 * test.Degree; {
		case degree > 0 && s.plan.UnstableMoments(s.process, degree):
			doubts[step] = noErrorBar(tables.ReasonNoErrorBar, "the moments of degree %d of %s are unstable at this stepsize", degree, s.process)
		case s.System.ByEpisode || len(byLaw) == 0 || s.steps[step] > found.laws[len(byLaw)-1].Step:
			doubts[step] = s.rareRunsAtTheEnd(test, paths)
		default: // the laws on either side
			after, _ := slices.BinarySearchFunc(found.laws, s.steps[step], func(l tails.Law, k int) int { return l.Step - k })
			doubts[step] = byLaw[after].or(byLaw[max(after-1, 0)])
		}
		if s.System.Iterate != model.Last && s.steps[step] > s.System.AverageStart(s.last()) { // an average keeps what it has taken in
			doubts[step] = doubts[step].or(doubts[step-1])
		}
	}
	return doubts
}

// rareRunsAtTheEnd is rareRuns for every step after the survey's last.
func (s sample) rareRunsAtTheEnd(test *observable.Test, paths float64) reason {
	found, done := s.surveyed()
	switch planned := s.job.Survey; {
	case planned == nil:
		return reason{}
	case !done:
		return noErrorBar(tables.ReasonNotComputed, "the run is not finished, and rare paths may matter here")
	case found.lost || !planned.Final && s.System.ByEpisode:
		return noErrorBar(tables.ReasonNoErrorBar, "the trace is unbounded, and runs too long to be drawn carry this mean")
	case !planned.Final || len(found.laws) == 0:
		return noErrorBar(tables.ReasonNotComputed, "rare paths may carry this mean, and the budget does not cover the search for them")
	}
	// One law is a small sample, so the one before it is asked too.
	last := len(found.laws) - 1
	return s.undrawnRuns(found.laws[last], test, paths).or(s.undrawnRuns(found.laws[max(last-1, 0)], test, paths))
}

func (s sample) undrawnRuns(law tails.Law, test *observable.Test, paths float64) reason {
	if _, undrawn := estimators.Undrawn(slices.Values(deviations(law, test, paths)), paths); !undrawn {
		return reason{}
	}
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
