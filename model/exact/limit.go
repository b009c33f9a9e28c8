package exact

import (
	"context"
	"math"

	"github.com/tdsde/tdsde/model"
)

const (
	// limitCap bounds the work of StabilityLimit, in nanoseconds.
	limitCap = 2.5e9
	// A limit is sought to limitPrecision, and reported if known to roughPrecision.
	limitPrecision = 1e-9
	roughPrecision = 1e-4
	// A process still stable at α‖A‖ = neverLost has no limit that rounding could show.
	neverLost = 1e12
)

// StabilityLimit returns the first stepsize at which the moments of a process up
// to a degree stop being bounded, or +Inf if there is none. Known is false if it
// could not be found in a few seconds.
func StabilityLimit(s *model.System, process string, degree int) (limit float64, known bool) {
	l := limitSearch{process: newProcess(recurrentFrame(s), process, 0), degree: degree, work: &meter{context.Background(), limitCap}}
	if l.alwaysStable(degree) {
		return math.Inf(1), true
	}
	const fewestTrials = 8
	if !l.work.affords(fewestTrials * l.solveCost(degree)) {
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

type limitSearch struct {
	process
	degree int
	work   *meter
}

type trial struct {
	alpha   float64
	verdict verdict
	margin  float64 // NaN if there is none
}

func (l *limitSearch) try(alpha float64) trial {
	p := l.process
	p.alpha = alpha
	if l.degree%2 == 1 {
		return trial{alpha, p.stability(l.degree, l.work), math.NaN()}
	}
	v, margin := p.evenStability(l.degree, l.work)
	return trial{alpha, v, margin}
}

// bracket climbs from a small stepsize to the first that is not found stable.
// Stability, once lost, can come back, so it climbs as finely as it can afford.
// For sde and iid it cannot come back: α only scales the noise.
func (l *limitSearch) bracket() (low, high trial) {
	ratio, start := 4.0, 1/l.system.NormA
	if l.name == model.TD || l.name == model.Corrected {
		ratio, start = 1.5, 1/(8*float64(l.degree)*l.system.Mixing().Scale*l.largestUpdate())
		if l.solveCost(l.degree) < 2e5 {
			ratio = 1.1
		}
	}
	if l.name == model.TD {
		start = max(start, 0.99*l.averagingLimit())
	}
	for low = l.try(start); low.verdict != stable; low = l.try(low.alpha / 4) {
		if low.alpha < start/neverLost || !l.work.affords(l.solveCost(l.degree)) {
			return low, low
		}
	}
	for {
		if high = l.try(low.alpha * ratio); high.verdict != stable || high.alpha*l.system.NormA > neverLost {
			return low, high
		}
		if low = high; low.alpha*l.system.NormA > 64 {
			ratio = 8
		}
	}
}

// largestUpdate returns a bound on ‖φψᵀ‖₂ over the outcomes.
func (f *frame) largestUpdate() float64 {
	bound := 0.0
	for _, st := range f.states {
		square := 0.0
		for _, e := range st.features {
			square += e.weight * e.weight
		}
		bound = max(bound, 2*square)
	}
	return bound
}

// refine narrows a bracket by the Illinois rule on the margins, and by bisection
// where they do not differ in sign.
func (l *limitSearch) refine(low, high trial) (limit float64, known bool) {
	const mostTrials = 80
	var previous verdict
	for range mostTrials {
		width := high.alpha - low.alpha
		if high.verdict == unstable && width <= limitPrecision*low.alpha {
			break
		}
		share := 0.5
		if high.verdict == unstable && high.margin < 0 && low.margin > 0 {
			share = min(max(low.margin/(low.margin-high.margin), 1e-3), 1-1e-3)
		}
		next := l.try(low.alpha + share*width)
		if next.verdict == undecided && high.verdict == unstable {
			// So near the limit the solution is too large to classify; close in around it.
			low, high = l.straddle(next.alpha, low, high)
			break
		}
		if next.verdict == stable {
			if low = next; previous == stable {
				high.margin /= 2
			}
		} else if high = next; previous == unstable {
			low.margin /= 2
		}
		previous = next.verdict
	}
	if high.verdict != unstable || high.alpha-low.alpha > roughPrecision*low.alpha {
		return math.NaN(), false
	}
	return (low.alpha + high.alpha) / 2, true
}

// straddle tries to move each end of a bracket up to alpha.
func (l *limitSearch) straddle(alpha float64, low, high trial) (trial, trial) {
	const gap = roughPrecision / 4
	if below := alpha * (1 - gap); below > low.alpha {
		if t := l.try(below); t.verdict == stable {
			low = t
		}
	}
	if above := alpha * (1 + gap); above < high.alpha {
		if t := l.try(above); t.verdict == unstable {
			high = t
		}
	}
	return low, high
}
