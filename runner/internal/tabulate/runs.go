package tabulate

import (
	"cmp"
	"math"
	"slices"

	"github.com/tdsde/tdsde/estimators"
	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/observable"
	"github.com/tdsde/tdsde/model/tails"
	"github.com/tdsde/tdsde/runner/tables"
)

// rareRuns returns, by recorded step, whether runs of steps that are too rare to be drawn carry a test's mean.
func (s sample) rareRuns(test *observable.Test) []reason {
	found, _ := s.surveyed()
	doubts, needed := make([]reason, len(s.steps)), found.pathsNeeded(test, float64(s.paths()))
	for step := 1; step < len(doubts); step++ {
		after, _ := slices.BinarySearchFunc(found.laws, s.steps[step], func(l tails.Law, k int) int { return l.Step - k })
		switch degree := 2 * test.Degree; {
		case degree > 0 && s.plan.UnstableMoments(s.process, degree):
			doubts[step] = noErrorBar(tables.ReasonNoErrorBar,
				"the moments of degree %d of %s are unstable at this stepsize", degree, s.process)
		case s.System.ByEpisode || after == len(found.laws):
			doubts[step] = s.afterTheSurvey(needed)
		default: // the laws on either side
			doubts[step] = s.rarePaths(max(needed[after], needed[max(after-1, 0)]))
		}
		// An average keeps what far larger errors it has taken in.
		isAveraged := s.System.Iterate != model.Last && s.steps[step-1] > s.System.AverageStart(s.last())
		if isAveraged && doubts[step-1].code == tables.ReasonNoErrorBar {
			doubts[step] = doubts[step-1]
		}
	}
	return doubts
}

// afterTheSurvey is rareRuns for every step after the last law, given the paths that each law needs.
func (s sample) afterTheSurvey(needed []float64) reason {
	found, done := s.surveyed()
	switch planned := s.job.Survey; {
	case planned == nil || found.needless:
		return reason{}
	case !done:
		return noErrorBar(tables.ReasonNotComputed, "the run is not finished, and rare paths may matter here")
	case planned.Endless && (found.lost || s.System.ByEpisode):
		return noErrorBar(tables.ReasonNoErrorBar, "the trace is unbounded, and runs too long to be drawn carry this mean")
	case found.lost:
		return s.rarePaths(math.Inf(1))
	case !planned.Final:
		return noErrorBar(tables.ReasonNotComputed, "rare paths may carry this mean, and the budget does not cover the search for them")
	}
	return s.rarePaths(needed[max(len(needed)-2, 0)])
}

// pathsNeeded returns, by law, 0 if so many paths meet those that carry a test. Otherwise it is how many would, or +Inf.
// An ensemble is a small sample itself, so a law counts only if a neighbour bears it out, or if it is the last.
func (s survey) pathsNeeded(test *observable.Test, paths float64) []float64 {
	alone, needed := make([]float64, len(s.laws)), make([]float64, len(s.laws))
	for i, law := range s.laws {
		misses := func(paths float64) bool {
			_, undrawn := estimators.Undrawn(slices.Values(deviations(law, test, paths)), paths)
			return undrawn
		}
		if !misses(paths) {
			continue
		}
		alone[i] = math.Inf(1)
		// It goes down, so that no larger number fails again.
		for more := mostAdvisedGrowth * paths; more > paths && !misses(more); more /= 4 {
			alone[i] = more
		}
	}
	for i := range needed {
		if i+1 == len(alone) || alone[i+1] > 0 || i > 0 && alone[i-1] > 0 {
			needed[i] = alone[i]
		}
	}
	return needed
}

// rarePaths returns the doubt of a law, given its pathsNeeded.
func (s sample) rarePaths(needed float64) reason {
	switch {
	case needed == 0:
		return reason{}
	case s.job.Spec.Floor:
		needed /= averagedRelaxations
	}
	return s.tooFewCarriers(needed)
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
