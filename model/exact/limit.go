package exact

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/tdsde/tdsde/model"
)

// StabilityLimit returns the first stepsize at which the moments of a process's last iterate, up to
// a degree, stop being bounded: +Inf if there is none, and 0 if A is not stable. Known is false
// if it could not be found in a few seconds.
func StabilityLimit(s *model.System, process model.Process, degree int) (limit float64, known bool) {
	limit, _ = StabilityLimitWithin(context.Background(), s, process, degree, limitCap)
	return limit, !math.IsNaN(limit)
}

// StabilityLimitCost estimates the time of StabilityLimitWithin.
func StabilityLimitCost(s *model.System, process model.Process, degree int, budget float64) float64 {
	p := newDynamics(recurrentFrame(s), process, 1/s.Rate())
	if p.hasTrace() {
		p.traceDegree = 4
	}
	if !s.Base.Stable || !p.isDefined() || !(p.leastSearchCost(degree) <= budget) {
		return 0
	}
	return min(budget, 4*p.leastSearchCost(degree))
}

// leastSearchCost is that of the fewest solves that find a limit. A model's converge slowly near its limit.
func (p dynamics) leastSearchCost(degree int) float64 {
	if p.process.Discrete() {
		return 8 * p.solveCost(degree)
	}
	return 24 * p.solveCost(degree)
}

// StabilityLimitWithin is StabilityLimit on a budget, of which it says how much it spent. The limit is NaN
// if it is not known. It gives up when ctx ends.
func StabilityLimitWithin(ctx context.Context, s *model.System, process model.Process, degree int, budget float64) (limit, spent float64) {
	if !s.Base.Stable && degree > 0 {
		return 0, 0
	}
	work := newAllowance(ctx, budget)
	limit, _ = newDynamics(recurrentFrame(s), process, 1/s.Base.NormA).findLimit(degree, work)
	return limit, work.spent
}

func (p dynamics) findLimit(degree int, work *allowance) (limit float64, known bool) {
	if !p.hasTrace() {
		return (&limitSearch{dynamics: p, degree: degree, work: work}).find()
	}
	// Each truncation starts a little under the last one's limit. A higher one is no easier, so a failure ends the search.
	coarse := 0.0
	for p.traceDegree = 4; p.traceDegree <= highestTraceDegree; p.traceDegree += 4 {
		limit, known = (&limitSearch{dynamics: p, degree: degree, work: work, start: 0.8 * coarse}).find()
		if !known || !finite(limit) {
			break
		}
		if math.Abs(limit-coarse) <= roughPrecision*limit {
			if p.alpha = wellUnderLimit * limit; p.vouchFor(stable, degree, work) != stable {
				break
			}
			return limit, true
		}
		coarse = limit
	}
	return math.NaN(), false
}

type limitSearch struct {
	dynamics
	degree int
	work   *allowance
	start  float64 // where to climb from, or 0 if that is not known
	// solutions are those of the latest trials, from which the next one starts.
	solutions [][]float64
	trials    []trial // all that gave a verdict and a margin
}

func (l *limitSearch) find() (limit float64, known bool) {
	if l.alwaysStable(l.degree) {
		return math.Inf(1), true
	}
	if !l.work.affords(l.leastSearchCost(l.degree)) || !l.isDefined() {
		return math.NaN(), false
	}
	low, high := l.bracket()
	switch {
	case low.verdict != stable:
		return math.NaN(), false
	case high.verdict == stable:
		return math.Inf(1), true
	}
	return l.refine(low, high)
}

func (l *limitSearch) try(alpha float64) trial {
	const remembered = 3
	l.alpha = alpha
	if l.degree%2 == 1 {
		return trial{alpha, l.stability(l.degree, l.work), math.NaN(), nil}
	}
	t := l.evenStability(l.degree, l.solutions, l.work.part(0.5))
	if t.verdict != undecided && finite(t.margin) {
		l.trials = append(l.trials, trial{alpha: alpha, margin: t.margin})
	}
	if t.solution != nil {
		l.solutions = append([][]float64{t.solution}, l.solutions[:min(len(l.solutions), remembered-1)]...)
	}
	return t
}

// bracket climbs from a small stepsize to the first that is not found stable.
// Stability, once lost, can come back, so it climbs as finely as it can afford.
// For sde and iid it cannot come back: α only scales the noise.
func (l *limitSearch) bracket() (low, high trial) {
	const coarseRatio, flatMargin = 1.5, 0.02    // a margin that moves by under that share as α doubles is far from 0
	ratio, start := 2.0, 0.5/l.system.StepNorm() // a trial far past the limit is the costliest
	if l.process.Discrete() || l.process.CorrectsDrift() {
		ratio, start = coarseRatio, 1/(8*float64(l.degree)*l.system.Mixing().Scale*l.system.StepNorm())
		if l.solveCost(l.degree) < 1e5 {
			ratio = 1.1
		}
	}
	if sure := l.averagingLimit(); l.process.Discrete() && sure > 0 {
		ratio, start = 1.05, 0.999*sure
	}
	if l.start > 0 {
		ratio, start = 1.15, l.start
	}
	for low = l.try(start); low.verdict != stable; low = l.try(low.alpha / 4) {
		if low.alpha < start/neverLost || !l.work.affords(l.solveCost(l.degree)) {
			return low, low
		}
	}
	for stride := ratio; ; {
		high = l.try(low.alpha * stride)
		if high.verdict != stable || high.alpha*l.system.NormA > neverLost {
			return low, high
		}
		stride = ratio
		switch flat := math.Abs(high.margin/low.margin-1) < flatMargin*(high.alpha/low.alpha-1); {
		case high.alpha*l.system.NormA > 64:
			stride = 8
		case flat && ratio == coarseRatio:
			stride = 4
		}
		low = high
	}
}

// refine narrows a bracket. It aims just beside where the margins of the last two
// trials put the limit, because the balance is singular at the limit itself, and
// bisects where that is outside the bracket or does not shrink it fast enough.
func (l *limitSearch) refine(low, high trial) (limit float64, known bool) {
	older, newer := low, high
	slow := 0
	for width := high.alpha - low.alpha; width > limitPrecision*low.alpha && l.work.affords(2*l.solveCost(l.degree)); {
		if limit, ok := l.interpolate(low, high); ok && l.work.spent > preciseLimitCost {
			return limit, true
		}
		middle := low.alpha + width/2
		alpha := crossing(older, newer)
		alpha += math.Copysign(limitPrecision/3*low.alpha, middle-alpha)
		if !(alpha > low.alpha && alpha < high.alpha) || slow > 2 {
			alpha = middle
		}
		older, newer = newer, l.try(alpha)
		if newer.verdict == undecided && newer.margin > 0 && high.verdict == unstable {
			newer.verdict = stable // so near the limit that X is on the cone's edge to rounding
		}
		switch {
		case newer.verdict == stable:
			low = newer
		case newer.verdict == unstable || high.verdict == undecided:
			high = newer
		case slow > 2:
			return math.NaN(), false
		}
		slow++
		if high.alpha-low.alpha <= 0.51*width {
			slow = 0
		}
		width = high.alpha - low.alpha
	}
	if high.verdict != unstable || high.alpha-low.alpha > roughPrecision*low.alpha {
		return math.NaN(), false
	}
	limit = crossing(low, high)
	if limit >= low.alpha && limit <= high.alpha {
		return limit, true
	}
	return (low.alpha + high.alpha) / 2, true
}

// interpolate returns where the parabola through the three nearest margins is 0. That is the limit to
// roughPrecision if the bracket is narrow and the line through its ends agrees, which saves the costliest trials.
func (l *limitSearch) interpolate(low, high trial) (limit float64, ok bool) {
	line := crossing(low, high)
	if len(l.trials) < 3 || high.verdict != unstable || high.alpha > (1+20*roughPrecision)*low.alpha {
		return 0, false
	}
	slices.SortStableFunc(l.trials, func(a, b trial) int { return cmp.Compare(math.Abs(a.alpha-line), math.Abs(b.alpha-line)) })
	a, b, c := l.trials[0], l.trials[1], l.trials[2]
	// Neville's rule, for the stepsize as a function of the margin.
	limit = crossing(trial{alpha: crossing(a, b), margin: a.margin}, trial{alpha: crossing(b, c), margin: c.margin})
	return limit, limit > low.alpha && limit < high.alpha && math.Abs(limit-line) <= roughPrecision/3*limit
}

// crossing returns where the line through two margins is 0.
func crossing(a, b trial) float64 {
	return a.alpha + (b.alpha-a.alpha)*a.margin/(a.margin-b.margin)
}
