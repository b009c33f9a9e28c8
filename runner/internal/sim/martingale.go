package sim

import (
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/runner/internal/vec"
)

// A martingale holds the tables for TD's control variate. Over a stretch of m steps
// the Poisson solution W telescopes, so the increments add up to
//
//	Σ Ξₑx̄ = Σ δₑ(θ̄)φ(s) − m·h(θ̄) + (W(s_end) − W(s_start))x̄.
//
// The updater forms the first sum. Every table here is multiplied by α.
type martingale struct {
	system  *model.System
	updater linearTable
	drift   linearTable // h
	// poisson is W, by state and coordinate. Where that would be too large it is δ̄,
	// by state, and Wx̄ = Z·diag(δ̄)·Φ with the fundamental matrix Z.
	poisson     linearTable
	fundamental []float64
}

// storesPoisson reports whether W is small enough to store as a map of x̄.
func storesPoisson(s *model.System) bool { return s.N*s.D*(s.D+1) <= max(1<<21, s.N*s.N) }

// martingaleCost is the price of aiming the tables for one stretch.
func martingaleCost(s *model.System) float64 {
	n, d := float64(s.N), float64(s.D)
	cost := 500 + d*d*scalarCost
	if storesPoisson(s) {
		return cost + n*d*(d+1)*2*rowCost
	}
	return cost + n*n*(d+vec.Lanes)*fmaCost
}

func newMartingale(s *model.System, alpha float64, updaterMaps []float64) *martingale {
	errors := meanErrorMaps(s)
	drift := mat.NewDense(s.D, s.D+1, nil)
	for state, weight := range s.Stationary {
		for i, phi := range s.Features.RawRowView(state) {
			if phi != 0 {
				floats.AddScaled(drift.RawRowView(i), weight*phi, errors.RawRowView(state))
			}
		}
	}
	m := &martingale{system: s, updater: newLinearTable(updaterMaps, s.D+1, alpha), drift: newLinearTable(elements(drift), s.D+1, alpha)}
	if storesPoisson(s) {
		m.poisson = newLinearTable(elements(s.PoissonMaps()), s.D+1, alpha)
	} else {
		m.poisson, m.fundamental = newLinearTable(elements(errors), s.D+1, alpha), elements(s.Fundamental())
	}
	return m
}

func (m *martingale) bytes() int { return m.updater.bytes() + m.drift.bytes() + m.poisson.bytes() }

// An aimedMartingale is the tables' values at one x̄.
type aimedMartingale struct {
	*martingale
	updaterValues, driftValues, poissonValues []vec.Row
	w                                         []float64  // Wx̄, by state and coordinate
	meanUpdates, solved                       []vec.Row  // 64 coordinates of diag(δ̄)·Φ and of Wx̄, by state
	steps                                     [1]vec.Row // −m
}

func (m *martingale) newAimed() *aimedMartingale {
	a := &aimedMartingale{
		martingale:    m,
		updaterValues: m.updater.newValues(), driftValues: m.drift.newValues(), poissonValues: m.poisson.newValues(),
	}
	a.w = vec.Flat(a.poissonValues)
	if s := m.system; m.fundamental != nil {
		a.w, a.meanUpdates, a.solved = make([]float64, s.N*s.D), make([]vec.Row, s.N), make([]vec.Row, s.N)
	}
	return a
}

func (a *aimedMartingale) aim(k *vec.Kernel, mean []float64) {
	a.updater.evaluate(k, a.updaterValues, mean)
	a.drift.evaluate(k, a.driftValues, mean)
	a.poisson.evaluate(k, a.poissonValues, mean)
	if a.fundamental == nil {
		return
	}
	s, errors := a.system, vec.Flat(a.poissonValues)
	for from := 0; from < s.D; from += vec.Lanes {
		to := min(from+vec.Lanes, s.D)
		for state := range s.N {
			floats.ScaleTo(a.meanUpdates[state][:to-from], errors[state], s.Features.RawRowView(state)[from:to])
		}
		k.Mul(a.solved, a.fundamental, a.meanUpdates)
		for state := range s.N {
			copy(a.w[state*s.D:][from:to], a.solved[state][:])
		}
	}
}

// collect adds the stretch's increments to t.y.
func (a *aimedMartingale) collect(k *vec.Kernel, t *tile, steps int) {
	walk, d, y := &t.walk, a.system.D, t.y[1:]
	k.Gather(y, 1, walk.updates, len(walk.updates)/vec.Lanes, &eachPath)
	k.Gather(y, 1, a.w, d, &walk.states)
	k.Gather(y, -1, a.w, d, &walk.origins)
	if a.steps[0][0] != -float64(steps) {
		a.steps[0].Fill(-float64(steps))
	}
	k.MulAdd(y, vec.Flat(a.driftValues)[:d], a.steps[:])
	clear(walk.updates)
	walk.origins = walk.states
}
