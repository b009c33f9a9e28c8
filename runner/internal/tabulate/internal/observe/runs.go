package observe

import (
	"cmp"
	"math"
	"slices"

	"github.com/tdsde/tdsde/estimators"
	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/observable"
	"github.com/tdsde/tdsde/model/tails"
	"github.com/tdsde/tdsde/runner/internal/tabulate/internal/reason"
	"github.com/tdsde/tdsde/runner/tables"
)

// A step multiplies the error by a random matrix, so a run of steps that each enlarge it can be too rare to be drawn
// and still carry the mean. A job's survey gives the law of the error at some steps, with such runs in its tail.

// rareRuns returns, by recorded step, whether such runs carry a test's mean.
func (s Sample) rareRuns(test *observable.Test) []reason.Reason {
	found, _ := s.surveyed()
	needed := found.pathsNeeded(test, float64(s.Paths()))
	varianceDegree := 2 * test.Degree
	noVariance := varianceDegree > 0 && s.UnstableMoments(s.Process, varianceDegree)

	doubts := make([]reason.Reason, len(s.Steps))
	for step := 1; step < len(doubts); step++ {
		next, _ := slices.BinarySearchFunc(found.laws, s.Steps[step],
			func(law tails.Law, k int) int { return law.Step - k })
		switch {
		case (test.Running || s.isAveraged(step-1)) && doubts[step-1].Code == tables.ReasonNoErrorBar:
			doubts[step] = doubts[step-1] // an average keeps what far larger errors it has taken in
		case noVariance:
			doubts[step] = noErrorBar(tables.ReasonNoErrorBar,
				"the moments of degree %d of %s are unstable at this stepsize", varianceDegree, s.Process)
		case s.System.ByEpisode || next == len(found.laws):
			doubts[step] = s.rareRunsAfterSurvey(needed)
		default: // the worse of the laws on either side
			previous := max(next-1, 0)
			doubts[step] = s.lawDoubt(max(needed[previous], needed[next]))
		}
	}
	if !s.System.Schedule.Constant() {
		s.prolong(doubts)
	}
	return doubts
}

// prolong is for a schedule whose first stepsizes let rare paths grow far. Those shrink back only as a power of the
// step, and the survey loses sight of them before they cease to matter. So the doubt lasts several times as long,
// or until the slowest part of the mean has relaxed many times, if that is sooner.
func (s Sample) prolong(doubts []reason.Reason) {
	const times, relaxations = 8, 10
	last := 0
	for step, doubt := range doubts {
		hasRelaxed := (s.Time(step)-s.Time(last))*s.System.Base.DecayRate > relaxations
		if doubt.Code == tables.ReasonNoErrorBar {
			last = step
		} else if s.Steps[step] <= times*s.Steps[last] && !hasRelaxed {
			doubts[step] = doubts[last]
		}
	}
}

// isAveraged reports whether the iterate at a recorded step is an average of earlier ones.
func (c *Cell) isAveraged(step int) bool {
	return c.System.Iterate != model.Last && c.Steps[step] > c.System.AverageStart(c.lastStep())
}

// rareRunsAfterSurvey is rareRuns for every step after the last law, given the paths that each law needs.
func (s Sample) rareRunsAfterSurvey(needed []float64) reason.Reason {
	found, done := s.surveyed()
	switch planned := s.Job.Survey; {
	case planned == nil || found.skipped:
		return reason.None
	case !done:
		return noErrorBar(tables.ReasonNotComputed, "the run is not finished, and rare paths may matter here")
	case planned.Endless && (found.outgrown || s.System.ByEpisode):
		return noErrorBar(tables.ReasonNoErrorBar,
			"the trace is unbounded, and paths too rare to be drawn carry this mean")
	case found.outgrown:
		return s.lawDoubt(math.Inf(1))
	case !planned.Final:
		return noErrorBar(tables.ReasonNotComputed,
			"rare paths may carry this mean, and the budget does not cover the search for them")
	}
	// The last law has no later one to bear it out, so the one before it stands for the rest of the run.
	return s.lawDoubt(needed[max(len(needed)-2, 0)])
}

// lawDoubt returns the doubt of a law, given its pathsNeeded.
func (s Sample) lawDoubt(needed float64) reason.Reason {
	switch {
	case needed == 0:
		return reason.None
	case s.Job.Spec.Floor:
		needed /= samplesPerFloorPath
	}
	return s.needsMorePaths(needed)
}

// pathsNeeded returns pathsToCarry by law. A survey is a small sample itself, so a law counts only if a neighbour
// bears it out, or if it is the last.
func (s survey) pathsNeeded(test *observable.Test, paths float64) []float64 {
	alone := make([]float64, len(s.laws))
	for i, law := range s.laws {
		alone[i] = pathsToCarry(law, test, paths)
	}
	needed := make([]float64, len(alone))
	for i := range needed {
		byPrevious := i > 0 && alone[i-1] > 0
		if byPrevious || i+1 == len(alone) || alone[i+1] > 0 {
			needed[i] = alone[i]
		}
	}
	return needed
}

// pathsToCarry returns 0 if so many paths meet those that carry a test. Otherwise it is how many would, or +Inf.
func pathsToCarry(law tails.Law, test *observable.Test, paths float64) float64 {
	const mostGrowth = 256 // of the paths that is worth advising
	tooFew := func(paths float64) bool {
		_, undrawn := estimators.Undrawn(slices.Values(deviations(law, test, paths)), paths)
		return undrawn
	}
	if !tooFew(paths) {
		return 0
	}
	// The search goes down, so that no larger number fails again.
	needed := math.Inf(1)
	for more := mostGrowth * paths; more > paths && !tooFew(more); more /= 4 {
		needed = more
	}
	return needed
}

// deviations returns the law of how far one path moves the estimate of a test, by falling size.
func deviations(law tails.Law, test *observable.Test, paths float64) []estimators.Atom {
	probabilities, values := law.Values(test.Value, test.Degree)
	atoms := make([]estimators.Atom, len(values))
	for i := range atoms {
		atoms[i] = estimators.Atom{Probability: probabilities[i], Size: values[i]}
	}
	standardise(atoms, paths)
	if test.Kind != observable.Mean { // a variance or a skewness is the mean of a power
		for i := range atoms {
			atoms[i].Size = math.Pow(atoms[i].Size, float64(test.Degree))
		}
		standardise(atoms, paths)
	}
	slices.SortFunc(atoms, func(a, b estimators.Atom) int { return cmp.Compare(math.Abs(b.Size), math.Abs(a.Size)) })
	return atoms
}

// standardise subtracts the mean of the common atoms, and scales them to about 1. They are those that would be drawn
// among the paths, or among 10,000 if that is more. To keep digits, sizes are measured from the first, the likeliest.
func standardise(atoms []estimators.Atom, paths float64) {
	draws, origin := max(paths, 1e4), atoms[0].Size
	var mass, shift, spread float64
	for i, a := range atoms {
		if i == 0 || a.Probability*draws >= 1 {
			mass += a.Probability
			shift += a.Probability * (a.Size - origin)
			spread += a.Probability * math.Abs(a.Size-origin)
		}
	}
	for i := range atoms {
		atoms[i].Size = (atoms[i].Size - origin - shift/mass) / cmp.Or(spread, 1)
	}
}
