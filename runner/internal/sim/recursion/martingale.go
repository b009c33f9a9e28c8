package recursion

import (
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/runner/internal/vec"
)

// A martingale holds the tables for the control variate. Over a stretch of m steps
// the Poisson solution W telescopes, so the increments add up to
//
//	Σ Ξₑx̄ = Σ Hₑx̄ − m·Fx̄ + (W(s_end) − W(s_start))x̄.
//
// The engine forms the first sum. Every table here is multiplied by α.
type martingale struct {
	system *model.System
	engine linearTable
	drift  linearTable // F
	// poisson is W, by state and coordinate. Where that would be too large it is the term's mean
	// coefficient δ̄, by state, and Wx̄ = Z·diag(δ̄)·Rows with the fundamental matrix Z.
	poisson     linearTable
	fundamental []float64
}

// storesPoisson reports whether W is small enough to store as a map of x̄.
func storesPoisson(s *model.System) bool { return s.N*s.D*(s.D+1) <= max(1<<21, s.N*s.N) }

func newMartingale(spec Spec, engineMaps []float64) *martingale {
	s, u := spec.System, spec.System.Update
	means, drift := mat.NewDense(s.N, s.D+1, nil), mat.NewDense(s.D, s.D+1, nil)
	for e, t := range u.Transitions {
		addCoefficient(means.RawRowView(t.From), t.Probability, u, u.Terms[0], e)
	}
	for state, weight := range s.Stationary {
		for _, entry := range u.SparseRow(state) {
			floats.AddScaled(drift.RawRowView(entry.Index), weight*entry.Value, means.RawRowView(state))
		}
	}
	table := func(maps []float64) linearTable { return newLinearTable(maps, s.D+1, spec.Alpha) }
	m := &martingale{system: s, engine: table(engineMaps), drift: table(elements(drift))}
	if storesPoisson(s) {
		m.poisson = table(elements(s.PoissonMaps()))
	} else {
		m.poisson, m.fundamental = table(elements(means)), elements(s.Fundamental())
	}
	return m
}

func (m *martingale) bytes() int { return m.engine.bytes() + m.drift.bytes() + m.poisson.bytes() }

// linearized is the martingale's tables at one x̄.
type linearized struct {
	engine, drift, poisson []vec.Row
	w                      []float64  // Wx̄, by state and coordinate
	meanUpdates, solved    []vec.Row  // 64 coordinates of diag(δ̄)·Rows and of Wx̄, by state
	steps                  [1]vec.Row // −m
}

func (m *martingale) newLinearized() *linearized {
	l := &linearized{engine: m.engine.newValues(), drift: m.drift.newValues(), poisson: m.poisson.newValues()}
	l.w = vec.Flat(l.poisson)
	if s := m.system; m.fundamental != nil {
		l.w, l.meanUpdates, l.solved = make([]float64, s.N*s.D), make([]vec.Row, s.N), make([]vec.Row, s.N)
	}
	return l
}

// controlValues returns the engine's controlMaps at x̄, or nil without control variates.
func (s *Stepper) controlValues() []float64 {
	if s.linearized == nil {
		return nil
	}
	return vec.Flat(s.linearized.engine)
}

// Linearize sets the point x̄ = (1, ē) at which the control variate takes the noise of the next steps.
func (s *Stepper) Linearize(mean []float64) {
	m, l, system := s.martingale, s.linearized, s.spec.System
	m.engine.evaluate(s.kernel, l.engine, mean)
	m.drift.evaluate(s.kernel, l.drift, mean)
	m.poisson.evaluate(s.kernel, l.poisson, mean)
	if m.fundamental == nil {
		return
	}
	means := vec.Flat(l.poisson)
	for from := 0; from < system.D; from += vec.Lanes {
		to := min(from+vec.Lanes, system.D)
		for state := range system.N {
			floats.ScaleTo(l.meanUpdates[state][:to-from], means[state], system.Update.Rows.RawRowView(state)[from:to])
		}
		s.kernel.Mul(l.solved, m.fundamental, l.meanUpdates)
		for state := range system.N {
			copy(l.w[state*system.D:][from:to], l.solved[state][:])
		}
	}
}

// AddNoise adds weight·Σ Ξₑx̄, over the steps since it was last called, to y, which has a row for each coordinate.
// The sum has a mean of exactly 0.
func (s *Stepper) AddNoise(p *Paths, y []vec.Row, weight float64) {
	l, d := s.linearized, s.spec.System.D
	weight /= s.spec.Alpha
	s.kernel.Gather(y, weight, p.updates, s.engine.width(), &eachPath)
	s.kernel.Gather(y, weight, l.w, d, &p.states)
	s.kernel.Gather(y, -weight, l.w, d, &p.origins)
	steps := -weight * float64(p.pending)
	if l.steps[0][0] != steps {
		l.steps[0].Fill(steps)
	}
	s.kernel.MulAdd(y, vec.Flat(l.drift)[:d], l.steps[:])
	clear(p.updates)
	p.origins, p.pending = p.states, 0
}
