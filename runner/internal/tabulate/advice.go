package tabulate

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/dustin/go-humanize"

	"github.com/tdsde/tdsde/estimators"
	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/runner/experiment"
	"github.com/tdsde/tdsde/runner/internal/plan"
	"github.com/tdsde/tdsde/runner/tables"
)

// An advice says why a verdict is open, and what would settle it.
type advice struct {
	reason
	paths, alpha *float64
}

// state says in a few words where an open verdict stands.
func (s series) state(j judgement) string {
	switch {
	case j.fit == nil:
		return fmt.Sprintf("fewer than %d stepsizes are resolved", estimators.MinPoints)
	case j.doubt == estimators.Coarse:
		return "these stepsizes are too large to refute the order"
	case j.doubt == estimators.Noisy && j.fit.High < s.expected-estimators.Slack:
		return "the order is low, but the noise leaves open whether the slope has settled"
	case j.doubt == estimators.Noisy:
		return fmt.Sprintf("the noise leaves open whether the order reaches %g", s.expected-estimators.Slack)
	default:
		return "the slope has not settled"
	}
}

// adviseExact explains an open exact verdict, which has gone as far down as it could.
func (s series) adviseExact(j judgement) advice {
	if j.fleeting {
		return s.passesOnlyOnTheGrid(j.fit)
	}
	if len(s.points) == 0 {
		return s.tooFewStepsizes()
	}
	last, obstacle := s.points[len(s.points)-1], reason{}
	for _, p := range s.points {
		obstacle = p.noExact.or(obstacle)
	}
	switch {
	case last.exact.Vanishing:
		return advice{reason: reason{tables.ReasonRounding, s.state(j) + ", and the errors at smaller stepsizes are 0"}}
	case !obstacle.none() && (j.fit == nil || !last.noExact.none()):
		return s.blockedBy(obstacle, j)
	case j.fit == nil:
		return s.tooFewStepsizes()
	}
	alpha := s.likelyToSettle(j)
	why := because(tables.ReasonStepsizes, "%s; it takes stepsizes down to about %s", s.state(j), stepsizeText(alpha))
	return advice{alpha: &alpha, reason: why}
}

// adviseSimulated explains an open simulated verdict. It asks for paths only if they are likely to settle it.
func (s series) adviseSimulated(j judgement) advice {
	if j.fleeting {
		return s.passesOnlyOnTheGrid(j.fit)
	}
	grid := slices.DeleteFunc(slices.Clone(s.points), func(p comparison) bool { return p.cell == nil })
	obstacle, usable, lost := reason{}, 0, 0
	for _, p := range grid {
		if p.peak == nil {
			obstacle = p.noPeak
			continue
		}
		usable++
		if p.peak.Value <= 2*p.rounding {
			lost++
		}
	}
	paths, exact := s.pathsToSettle()
	switch {
	case paths > 0 && exact:
		return advice{paths: &paths, reason: because(tables.ReasonPaths, "%s; about %s paths would settle it", s.state(j), pathsText(paths))}
	case paths > 0:
		return advice{paths: &paths, reason: because(tables.ReasonPaths, "%s; it would take at least %s paths", s.state(j), pathsText(paths))}
	case !obstacle.none() && (usable < estimators.MinPoints || grid[len(grid)-1].peak == nil):
		return s.blockedBy(obstacle, j)
	case usable < estimators.MinPoints:
		return s.tooFewStepsizes()
	case usable-lost < estimators.MinPoints:
		return advice{reason: reason{tables.ReasonRounding, "the simulated errors are within rounding"}}
	case j.fit == nil:
		return advice{reason: reason{tables.ReasonNoErrorBar,
			"the intervals are too wide, from noise, the integrator or peaks between the recorded steps, to say how many paths would help"}}
	}
	if j.doubt == estimators.Noisy { // but paths would not help
		j.doubt = estimators.Bending
	}
	alpha := s.likelyToSettle(j)
	words := fmt.Sprintf("%s; more paths would not help; it takes stepsizes down to about %s", s.state(j), stepsizeText(alpha))
	if steps := s.Horizon / alpha; steps > mostSimulatedSteps {
		words += fmt.Sprintf(", whose %.2g steps a path are too many to simulate", steps)
	}
	return advice{alpha: &alpha, reason: reason{tables.ReasonStepsizes, words}}
}

func (s series) blockedBy(obstacle reason, j judgement) advice {
	if j.fit != nil {
		obstacle.words = s.state(j) + "; at smaller stepsizes, " + obstacle.words
	}
	return advice{reason: obstacle}
}

// tooFewStepsizes asks for enough of them to give either verdict.
func (s series) tooFewStepsizes() advice {
	alpha := s.Stepsizes[len(s.Stepsizes)-1]
	for s.unstable(s.key.model, alpha) && alpha > 0 {
		alpha /= 2
	}
	alpha = model.PowerOfTwoBelow(alpha / (1 << (estimators.PointsToRefute - 1)))
	return advice{alpha: &alpha, reason: because(tables.ReasonStepsizes,
		"an order needs %d stepsizes below the stability limits; go down to %s", estimators.MinPoints, stepsizeText(alpha))}
}

// likelyToSettle returns the stepsize that a fit should reach: that of an exact verdict, if there is one.
func (s series) likelyToSettle(j judgement) float64 {
	reached := j.fit.Points[0].Alpha
	if exact := s.judgeExact(); exact.settled() && exact.fit != nil {
		return model.PowerOfTwoBelow(min(exact.fit.Points[0].Alpha, reached) / 2)
	}
	if refutable := s.refutableFrom[s.key.test](); refutable > 0 {
		return model.PowerOfTwoBelow(min(refutable, reached/4))
	}
	return model.PowerOfTwoBelow(reached / 4)
}

// pathsToSettle returns how many paths at every stepsize are likely to settle the simulated
// verdict, or 0 if no number is. It also reports whether that goes by the exact errors.
func (s series) pathsToSettle() (paths float64, exact bool) {
	sizes, exact := s.likelySizes(false)
	for _, p := range s.points {
		paths = max(paths, float64(p.paths))
	}
	settles := func(paths float64) bool {
		return s.grown(sizes, func(*plan.Job) float64 { return paths }).judgeSimulated().settled()
	}
	for paths *= 2; paths > 0 && paths <= experiment.MaxPaths/4; paths *= 2 {
		// A verdict that more paths would take back is luck.
		if settles(paths) && settles(4*paths) {
			return roundedUp(badLuck * paths), exact
		}
	}
	return 0, exact
}

// roundedUp keeps one digit.
func roundedUp(x float64) float64 {
	unit := math.Pow(10, math.Floor(math.Log10(x)))
	return math.Ceil(x/unit) * unit
}

func pathsText(paths float64) string {
	if paths > 1e9 {
		return strconv.FormatFloat(paths, 'e', 0, 64)
	}
	return humanize.Commaf(roundedUp(paths))
}

// stepsizeText writes the largest power of two that is at most alpha.
func stepsizeText(alpha float64) string { return "2^" + strconv.Itoa(math.Ilogb(alpha)) }
