package stability

import (
	"cmp"
	"math"
	"slices"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/exact/internal/discrete"
	"github.com/tdsde/tdsde/model/exact/internal/quota"
	"github.com/tdsde/tdsde/model/exact/internal/stationary"
	"github.com/tdsde/tdsde/model/internal/numeric"
)

const (
	// A limit is sought to a relative finePrecision, and reported if it is known to roughPrecision.
	finePrecision, roughPrecision = 1e-6, 1e-3
	// A process that is still stable at α‖A‖ = neverLost has no limit that rounding could show.
	neverLost = 1e12
	// With a trace, limits are sought at truncations that are traceStride apart.
	traceStride = 4
)

// Limit returns the first stepsize at which the moments up to a degree stop being bounded.
// It is +Inf if there is none, 0 if A is not stable, and NaN if it is not known.
func Limit(s *model.System, process model.Process, degree int, work *quota.Allowance) float64 {
	if !s.Base.Stable && degree > 0 {
		return 0
	}
	t := tester{stationary.New(s, process, 1/s.Base.NormA), work}
	if !t.HasTrace() {
		return t.findLimit(degree, 0)
	}
	// Each truncation starts a little under the last one's limit. A higher one is no easier, so a failure is final.
	coarse := 0.0
	for t.TraceDegree = traceStride; t.TraceDegree <= discrete.HighestTraceDegree; t.TraceDegree += traceStride {
		limit := t.findLimit(degree, 0.8*coarse)
		if !numeric.Finite(limit) {
			break
		}
		if math.Abs(limit-coarse) <= roughPrecision*limit {
			t.Alpha = 0.9 * limit // the limit stands if no rare runs are unstable well under it
			if t.statusOfRareRuns(degree) != Stable {
				break
			}
			return limit
		}
		coarse = limit
	}
	return math.NaN()
}

// LimitCost estimates what Limit spends of a budget.
func LimitCost(s *model.System, process model.Process, degree int, budget float64) float64 {
	p := stationary.New(s, process, 1/s.Rate())
	if p.HasTrace() {
		p.TraceDegree = traceStride
	}
	if !s.Base.Stable || !p.IsDefined() {
		return 0
	}
	if least := leastSearchCost(p, degree); least <= budget {
		return min(budget, 4*least)
	}
	return 0
}

// leastSearchCost is that of the fewest solves that find a limit. A model's converge slowly near its limit.
func leastSearchCost(p stationary.Dynamics, degree int) float64 {
	if p.Process.Discrete() {
		return 8 * p.SolveCost(degree)
	}
	return 24 * p.SolveCost(degree)
}

// A search tests one degree at a sequence of stepsizes.
type search struct {
	tester
	degree    int
	solutions [][]float64 // of the latest trials, from which the next one starts
	margins   []trial     // all trials that gave a status and a margin
}

// findLimit searches upwards from a stepsize, or from one of its own choosing if that is 0.
func (t tester) findLimit(degree int, start float64) float64 {
	if degree < 1 || t.followsMean(degree) {
		return math.Inf(1)
	}
	if !t.work.Affords(leastSearchCost(t.Dynamics, degree)) || !t.IsDefined() {
		return math.NaN()
	}
	s := &search{tester: t, degree: degree}
	switch low, high := s.bracket(start); {
	case low.status != Stable:
		return math.NaN()
	case high.status == Stable:
		return math.Inf(1)
	default:
		return s.refine(low, high)
	}
}

func (s *search) try(alpha float64) trial {
	const remembered = 3
	s.Alpha = alpha
	if s.degree%2 == 1 {
		return trial{alpha, s.status(s.degree), math.NaN(), nil}
	}
	half := tester{s.Dynamics, s.work.UpTo(s.work.Left / 2)} // so that one hard solve does not end the search
	result := half.coneTest(s.degree, s.solutions)
	if result.status != Undecided && numeric.Finite(result.margin) {
		s.margins = append(s.margins, trial{alpha: alpha, margin: result.margin})
	}
	if result.solution != nil {
		kept := min(len(s.solutions), remembered-1)
		s.solutions = slices.Insert(s.solutions[:kept], 0, result.solution)
	}
	return result
}

// coarseRatio is the largest between two trials, where stability may come back.
const coarseRatio = 1.5

// climb returns the stepsize of the first trial, and the ratio of each to the one before. Stability, once lost,
// can come back, so the ratio is as fine as can be afforded. It cannot come back where α only scales a model's noise.
func (s *search) climb(known float64) (start, ratio float64) {
	if known > 0 {
		return known, 1.15
	}
	if !s.Process.Discrete() && !s.Process.CorrectsDrift() {
		return 0.5 / s.StepNorm(), 2 // a trial far past the limit is the costliest
	}
	if sure := averagingLimit(s.System); s.Process.Discrete() && sure > 0 {
		return 0.999 * sure, 1.05
	}
	start = 1 / (8 * float64(s.degree) * s.System.Mixing().Scale * s.StepNorm())
	if s.SolveCost(s.degree) < 1e5 {
		return start, 1.1
	}
	return start, coarseRatio
}

// bracket climbs from a stable stepsize to the first that is not found stable.
func (s *search) bracket(known float64) (low, high trial) {
	const flatMargin = 0.02 // a margin that moves by under this share as α doubles is far from 0
	start, ratio := s.climb(known)
	for low = s.try(start); low.status != Stable; low = s.try(low.alpha / 4) {
		if low.alpha < start/neverLost || !s.affordsSolve(s.degree) {
			return low, low
		}
	}
	for stride := ratio; ; low = high {
		high = s.try(low.alpha * stride)
		pace := high.alpha * s.System.NormA
		if high.status != Stable || pace > neverLost {
			return low, high
		}
		isFlat := math.Abs(high.margin/low.margin-1) < flatMargin*(high.alpha/low.alpha-1)
		switch {
		case pace > 64:
			stride = 8
		case isFlat && ratio == coarseRatio:
			stride = 4
		default:
			stride = ratio
		}
	}
}

// refine narrows a bracket by the secant method on the margins. It aims just beside where the last two put the
// limit, because the equation is singular at the limit itself. It bisects where that
// is outside the bracket, or has not halved it in a few trials.
func (s *search) refine(low, high trial) float64 {
	const patience = 2
	const costly = 1e9 // once this much is spent, roughPrecision will do
	width := func() float64 { return high.alpha - low.alpha }
	older, newer := low, high
	sinceHalved := 0
	for width() > finePrecision*low.alpha && s.work.Affords(2*s.SolveCost(s.degree)) {
		if limit, found := s.interpolate(low, high); found && s.work.Spent > costly {
			return limit
		}
		before := width()
		middle := low.alpha + before/2
		alpha := secant(older, newer)
		alpha += math.Copysign(finePrecision/3*low.alpha, middle-alpha)
		if inside := alpha > low.alpha && alpha < high.alpha; !inside || sinceHalved > patience {
			alpha = middle
		}
		older, newer = newer, s.try(alpha)
		if newer.status == Undecided && newer.margin > 0 && high.status == Unstable {
			newer.status = Stable // so near the limit that X is on the cone's edge to rounding
		}
		switch {
		case newer.status == Stable:
			low = newer
		case newer.status == Unstable || high.status == Undecided:
			high = newer
		case sinceHalved > patience:
			return math.NaN()
		}
		sinceHalved++
		if width() <= 0.51*before {
			sinceHalved = 0
		}
	}
	if high.status != Unstable || width() > roughPrecision*low.alpha {
		return math.NaN()
	}
	if limit := secant(low, high); limit >= low.alpha && limit <= high.alpha {
		return limit
	}
	return (low.alpha + high.alpha) / 2
}

// interpolate returns where the parabola through the three nearest margins is 0. That is the limit to roughPrecision
// if the bracket is narrow and the line through its ends agrees. It saves the trials nearest the limit, which are
// the costliest, and which the allowance of a large problem may not cover.
func (s *search) interpolate(low, high trial) (limit float64, found bool) {
	isNarrow := high.status == Unstable && high.alpha <= (1+20*roughPrecision)*low.alpha
	if !isNarrow || len(s.margins) < 3 {
		return 0, false
	}
	byLine := secant(low, high)
	slices.SortStableFunc(s.margins, func(a, b trial) int {
		return cmp.Compare(math.Abs(a.alpha-byLine), math.Abs(b.alpha-byLine))
	})
	a, b, c := s.margins[0], s.margins[1], s.margins[2]
	// Neville's rule, for the stepsize as a function of the margin.
	limit = secant(trial{alpha: secant(a, b), margin: a.margin}, trial{alpha: secant(b, c), margin: c.margin})
	isInside := limit > low.alpha && limit < high.alpha
	return limit, isInside && math.Abs(limit-byLine) <= roughPrecision/3*limit
}

// secant returns where the line through two margins is 0.
func secant(a, b trial) float64 {
	return a.alpha + (b.alpha-a.alpha)*a.margin/(a.margin-b.margin)
}
