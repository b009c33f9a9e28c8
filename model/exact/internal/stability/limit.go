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
	// A process that is still stable at α‖A‖ = widestRange is taken to have no limit. The search goes no further down
	// from its start than that factor, either.
	widestRange = 1e12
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
	// Raise the truncation until two in a row give the same limit. Each search starts a little under the last one's
	// limit. A higher truncation is no easier, so a failure is final.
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

// LimitCost estimates what Limit spends of a budget. A typical search costs four times the least, and one whose least
// is over the budget is not begun.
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

// leastSearchCost is the cost of the shortest search: about eight solves. A model's count three times, as they converge
// slowly near its limit.
func leastSearchCost(p stationary.Dynamics, degree int) float64 {
	if p.Process.Discrete() {
		return 8 * p.SolveCost(degree)
	}
	return 24 * p.SolveCost(degree)
}

// A search tests one degree at a sequence of stepsizes. It first brackets the limit, and then narrows the bracket.
type search struct {
	tester
	degree    int
	solutions [][]float64 // of the latest trials, from which the next one starts
	margins   []trial     // the stepsize and the margin of every trial that was decided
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

// try tests one stepsize. An odd degree has no margin, so its search is a bisection.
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

// coarseRatio is the ratio of successive stepsizes where trials are costly and stability may come back.
const coarseRatio = 1.5

// grid returns the stepsize of the first trial, which is known unless that is 0, and the ratio of each to the one
// before. Stability, once lost, can come back at a larger stepsize, so the ratio is as fine as can be afforded.
func (s *search) grid(known float64) (start, ratio float64) {
	if known > 0 { // it is just under the limit of a coarser truncation
		return known, 1.15
	}
	if !s.Process.Discrete() && !s.Process.CorrectsDrift() {
		// α only scales the noise, so stability cannot come back. Yet a trial far past the limit is the costliest.
		return 0.5 / s.StepNorm(), 2
	}
	if sure := averagingLimit(s.System); s.Process.Discrete() && sure > 0 { // every stepsize under this is stable
		return 0.999 * sure, 1.05
	}
	// Start where even the largest updates change the moments by only an eighth while the chain mixes.
	start = 1 / (8 * float64(s.degree) * s.System.Mixing().Scale * s.StepNorm())
	if s.SolveCost(s.degree) < 1e5 { // about 0.1 ms
		return start, 1.1
	}
	return start, coarseRatio
}

// bracket goes down from the start until a stepsize is stable, and then up to the first that is not found stable. If
// low is not Stable it has failed, and if high is Stable there is no limit.
func (s *search) bracket(known float64) (low, high trial) {
	const flatMargin = 0.02 // a margin that moves by under this share as α doubles is far from 0
	start, ratio := s.grid(known)
	for low = s.try(start); low.status != Stable; low = s.try(low.alpha / 4) {
		if low.alpha < start/widestRange || !s.affordsSolve(s.degree) {
			return low, low
		}
	}
	for stride := ratio; ; low = high {
		high = s.try(low.alpha * stride)
		relativeStep := high.alpha * s.System.NormA
		if high.status != Stable || relativeStep > widestRange {
			return low, high
		}
		isFlat := math.Abs(high.margin/low.margin-1) < flatMargin*(high.alpha/low.alpha-1)
		switch {
		case relativeStep > 64: // far past any stepsize of use, so only whether there is a limit matters
			stride = 8
		case isFlat && ratio == coarseRatio:
			stride = 4
		default:
			stride = ratio
		}
	}
}

// refine narrows a bracket, and returns the limit or NaN. It takes the secant method on the margins of the last two
// trials, but aims a little towards the middle of the bracket, because the equation is singular at the limit itself. It
// bisects instead where that aim is outside the bracket, or where the bracket has not halved in more than patience
// trials.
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
		case sinceHalved > patience: // not even the middle can be decided
			return math.NaN()
		}
		sinceHalved++
		if width() <= 0.51*before { // a half, with room for rounding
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

// interpolate estimates the limit by inverse quadratic interpolation through the three nearest margins. That is right
// to roughPrecision if the bracket is within 2% and the line through its ends agrees. It saves the trials nearest the
// limit, which are the costliest, and which the allowance of a large problem may not cover.
func (s *search) interpolate(low, high trial) (limit float64, found bool) {
	isNarrow := high.status == Unstable && high.alpha <= (1+20*roughPrecision)*low.alpha
	if !isNarrow || len(s.margins) < 3 {
		return 0, false
	}
	byLine := secant(low, high)
	slices.SortStableFunc(s.margins, func(a, b trial) int {
		return cmp.Compare(math.Abs(a.alpha-byLine), math.Abs(b.alpha-byLine))
	})
	// Neville's rule, for the stepsize as a function of the margin: the secant of two secants.
	nearest := s.margins
	first := trial{alpha: secant(nearest[0], nearest[1]), margin: nearest[0].margin}
	second := trial{alpha: secant(nearest[1], nearest[2]), margin: nearest[2].margin}
	limit = secant(first, second)
	isInside := limit > low.alpha && limit < high.alpha
	return limit, isInside && math.Abs(limit-byLine) <= roughPrecision/3*limit
}

// secant returns the stepsize at which the line through the margins of two trials is 0.
func secant(a, b trial) float64 {
	return a.alpha + (b.alpha-a.alpha)*a.margin/(a.margin-b.margin)
}
