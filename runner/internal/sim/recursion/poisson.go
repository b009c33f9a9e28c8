package recursion

import (
	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/vec"
	"github.com/tdsde/tdsde/runner/internal/sim/lanes"
)

// A poissonSolver finds the Poisson solution W at each x̄ that the control variate visits.
type poissonSolver interface {
	// solve fills l.poisson.
	solve(k *vec.Kernel, l *linearized)
}

// A poissonLayout says where the tables of a [model.TracePoisson] start in one slice.
// Constant comes first. FollowOn is split into blocks, and its rows are padded.
type poissonLayout struct{ gain, followOn, size int }

func newPoissonLayout(s *model.System) poissonLayout {
	u := s.Update
	at := poissonLayout{gain: s.N * s.D, followOn: s.N * s.D, size: s.N * s.D}
	if u.Trace != nil {
		at.followOn += s.N * u.Blocks
		at.size = at.followOn
		if u.Trace.FollowOn != nil {
			at.size += u.Blocks * s.N * vec.PathWidth(s.Width)
		}
	}
	return at
}

// tracePoisson returns the tables at x = (1, e), laid out.
func tracePoisson(s *model.System, e []float64) []float64 {
	w, at := s.TracePoisson(e), newPoissonLayout(s)
	tables := vec.Aligned(at.size)
	copy(tables, lanes.Elements(w.Constant))
	if w.Gain != nil {
		copy(tables[at.gain:], lanes.Elements(w.Gain))
	}
	if w.FollowOn != nil {
		for block, rows := range splitBlocks(w.FollowOn, s.Width) {
			copy(tables[at.followOn+block*len(rows.values):], rows.values)
		}
	}
	return tables
}

func newPoissonSolver(s *model.System) poissonSolver {
	kind, _ := choosePoisson(s)
	switch kind {
	case storedSolve:
		return newPoissonMaps(s)
	case fundamentalSolve:
		return newFundamental(s)
	default:
		return directPoisson{s}
	}
}

// poissonMaps stores W as a map of x̄.
type poissonMaps struct{ linearTable }

func newPoissonMaps(s *model.System) poissonMaps {
	if s.Update.Trace == nil {
		return poissonMaps{newLinearTable(lanes.Elements(s.PoissonMaps()), s.D+1)}
	}
	// W is affine in e. Its slopes are read off so far out that its value at 0 costs them no digits.
	const far = 0x1p200
	e := make([]float64, s.D)
	atZero := tracePoisson(s, e)
	maps := mat.NewDense(len(atZero), s.D+1, nil)
	maps.SetCol(0, atZero)
	for i := range e {
		e[i] = far
		for entry, value := range tracePoisson(s, e) {
			maps.Set(entry, 1+i, (value-atZero[entry])/far)
		}
		e[i] = 0
	}
	return poissonMaps{newLinearTable(lanes.Elements(maps), s.D+1)}
}

func (m poissonMaps) solve(k *vec.Kernel, l *linearized) { m.evaluate(k, &l.poisson, l.mean) }

// directPoisson solves the equation afresh, for a trace on a problem too large for poissonMaps.
type directPoisson struct{ system *model.System }

func (d directPoisson) solve(_ *vec.Kernel, l *linearized) {
	l.poisson = tracePoisson(d.system, l.mean[1:])
}

// fundamental forms each state's mean update H̄x̄, and then Wx̄ = Z·H̄x̄ with the chain's fundamental matrix Z.
type fundamental struct {
	system *model.System
	z      []float64
	rows   []model.Sparse
	sparse bool // H̄x̄ has few entries
}

type fundamentalScratch struct {
	means           []float64 // H̄x̄, by state and coordinate
	entries         []stateEntry
	columns, solved []vec.Row // 64 coordinates of H̄x̄ and of Wx̄, by state
}

type stateEntry struct {
	state, index int
	value        float64
}

func newFundamental(s *model.System) *fundamental {
	sparse, dense := fundamentalWork(s)
	return &fundamental{
		system: s,
		z:      lanes.Elements(s.Fundamental()),
		rows:   allSparseRows(s.Update),
		sparse: sparse < dense,
	}
}

func (f *fundamental) solve(k *vec.Kernel, l *linearized) {
	s, u := f.system, f.system.Update
	if l.poisson == nil {
		l.poisson, l.scratch.means = make([]float64, s.N*s.D), make([]float64, s.N*s.D)
	}
	clear(l.scratch.means)
	for _, term := range u.Terms {
		for e, t := range u.Transitions {
			coefficient := term.ConstantAt(e)
			for _, part := range term.Read {
				coefficient += part.Weight(e) * l.products[part.Block][part.Row[e]]
			}
			for _, part := range term.Write {
				mean := l.scratch.means[t.From*s.D+part.Block*s.Width:]
				f.rows[part.Row[e]].AddTo(mean, t.Probability*coefficient*part.Weight(e))
			}
		}
	}
	if f.sparse {
		f.multiplySparse(l.poisson, &l.scratch)
	} else {
		f.multiplyDense(k, l.poisson, &l.scratch)
	}
}

func (f *fundamental) multiplySparse(w []float64, scratch *fundamentalScratch) {
	n := f.system.N
	d := f.system.D
	entries := scratch.entries[:0]
	for at, value := range scratch.means {
		if value != 0 {
			entries = append(entries, stateEntry{at / d, at % d, value})
		}
	}
	scratch.entries = entries
	clear(w)
	for state := range n {
		row, z := w[state*d:][:d], f.z[state*n:][:n]
		for _, entry := range entries {
			row[entry.index] += float64(z[entry.state] * entry.value)
		}
	}
}

func (f *fundamental) multiplyDense(k *vec.Kernel, w []float64, scratch *fundamentalScratch) {
	n, d := f.system.N, f.system.D
	if scratch.columns == nil {
		scratch.columns, scratch.solved = make([]vec.Row, n), make([]vec.Row, n)
	}
	for from := 0; from < d; from += vec.Lanes {
		to := min(from+vec.Lanes, d)
		for state := range n {
			copy(scratch.columns[state][:], scratch.means[state*d:][from:to])
		}
		k.Mul(scratch.solved, f.z, scratch.columns)
		for state := range n {
			copy(w[state*d:][from:to], scratch.solved[state][:])
		}
	}
}
