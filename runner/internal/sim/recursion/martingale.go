package recursion

import (
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/vec"
	"github.com/tdsde/tdsde/runner/internal/sim/lanes"
)

// A martingale holds the plain algorithm's tables for the control variate. Let F = E[Hₑ] be the mean update, and W the
// solution of the chain's Poisson equation for Hₑ − F. A transition e from s to s′ has the martingale increment
// Ξₑ = Hₑ − F + W(s′) − W(s), the ξ of the paper. Over a stretch of m steps W telescopes, which leaves
//
//	Σ Ξₑx̄ = Σ Hₑx̄ − m·Fx̄ + (W(end) − W(start))x̄.
//
// The engine forms the first sum. The update's Common is the same for all e, so it is left out of H and of F.
// W depends on the state and on the trace, as [model.TracePoisson] says.
type martingale struct {
	system  *model.System
	drift   linearTable // F
	poisson poissonSolver
	// responses holds TracePoisson's Response, by the block that is read and then by the block that it moves.
	responses map[int][]denseRows
}

func newMartingale(s *model.System) *martingale {
	u := s.Update
	drift := mat.DenseCopyOf(s.Drift().Slice(1, s.D+1, 0, s.D+1))
	if u.Common != nil {
		for row := range s.D {
			for from, weight := range u.Common.RawRowView(row / s.Width) {
				drift.RawRowView(row)[1+from*s.Width+row%s.Width] -= weight
			}
		}
	}
	m := &martingale{
		system:    s,
		drift:     newLinearTable(lanes.Elements(drift), s.D+1),
		poisson:   newPoissonSolver(s),
		responses: map[int][]denseRows{},
	}
	if u.Trace != nil {
		for block, response := range s.TracePoisson(make([]float64, s.D)).Response {
			if response != nil {
				m.responses[block] = splitBlocks(response, s.Width)
			}
		}
	}
	return m
}

// splitBlocks returns the rows of each block of a table's columns.
func splitBlocks(table *mat.Dense, width int) (blocks []denseRows) {
	rows, columns := table.Dims()
	for from := 0; from < columns; from += width {
		blocks = append(blocks, newDenseRows(table.Slice(0, rows, from, from+width).(*mat.Dense)))
	}
	return blocks
}

// linearized is the martingale's tables at the x̄ of one copy.
type linearized struct {
	mean     []float64   // x̄
	products [][]float64 // of the rows with each block of x̄; single steps only
	// For an update of rank one, the product of x̄ with each row that links join, and perhaps what each link reads.
	byRow, byLink []float64
	drift         []float64 // Fx̄
	poisson       []float64 // Wx̄, laid out as a poissonLayout says
	scratch       fundamentalScratch
	probe         []float64 // a block of x̄, padded
}

// Linearize sets the point x̄ = (1, ē) at which the control variate takes the noise of the next steps.
func (s *Stepper) Linearize(mean []float64) {
	s.controlled = true
	size := s.spec.System.Base.D
	for c := range s.linearized {
		l := &s.linearized[c]
		l.mean = append(append(l.mean[:0], 1), mean[1+c*size:][:size]...)
	}
	s.engine.linearize(s, mean)
	for c := range s.linearized {
		l := &s.linearized[c]
		s.martingale.drift.evaluate(s.kernel, &l.drift, l.mean)
		s.martingale.poisson.solve(s.kernel, l)
	}
}

// beginStretch notes where the paths are before the first step whose noise AddNoise will give.
func (s *Stepper) beginStretch(p *Paths) {
	if p.updates[0] == nil {
		p.updates = s.layout.newChunks(s.layout.chunks, true)
	}
	p.origins = p.states
	s.addTracePoisson(p, -1)
}

// AddNoise adds weight·Σ Ξₑx̄, over the steps since it was last called, to y, which has a row for each coordinate.
// The sum has a mean of exactly 0.
func (s *Stepper) AddNoise(p *Paths, y []vec.Row, weight float64) {
	if p.pending == 0 {
		return
	}
	s.addTracePoisson(p, 1)
	base := s.spec.System.Base
	for i, chunk := range p.updates {
		s.kernel.Gather(s.layout.rowsOf(y, i), weight*speed(i/base.Update.Blocks), chunk, s.layout.width, &vec.EachPath)
		clear(chunk)
	}
	for c := range s.linearized {
		l := &s.linearized[c]
		rows := y[c*base.D:][:base.D]
		weight := weight * speed(c)
		s.kernel.Gather(rows, weight, l.poisson, base.D, &p.states)
		s.kernel.Gather(rows, -weight, l.poisson, base.D, &p.origins)
		driftWeight := -weight * float64(p.pending)
		if s.driftWeight[0][0] != driftWeight {
			s.driftWeight[0].Fill(driftWeight)
		}
		s.kernel.MulAdd(rows, l.drift[:base.D], s.driftWeight)
	}
	p.pending = 0
}

// addTracePoisson adds sign times the part of Wx̄ that depends on the trace to the paths' updates.
func (s *Stepper) addTracePoisson(p *Paths, sign float64) {
	base := s.spec.System.Base
	trace, blocks := base.Update.Trace, base.Update.Blocks
	if trace == nil {
		return
	}
	at, factor := newPoissonLayout(base), s.spare[:1]
	for c := range s.linearized {
		l, updates := &s.linearized[c], p.updates[c*blocks:][:blocks]
		for block, chunk := range updates {
			if trace.Decay != nil {
				clear(factor)
				s.kernel.Gather(factor, sign, l.poisson[at.gain+block:], blocks, &p.states)
				s.kernel.AddRows(chunk, &factor[0], p.carried[c], &vec.EachPath)
			}
			if trace.FollowOn != nil {
				floats.ScaleTo(factor[0][:], sign, p.followOn[:])
				s.kernel.AddRows(chunk, &factor[0], l.poisson[at.followOn+block*base.N*s.layout.width:], &p.states)
			}
		}
		for read := range blocks {
			responses := s.martingale.responses[read]
			if responses != nil {
				s.dotWithMean(&factor[0], p.carried[c], c, read)
				floats.Scale(sign, factor[0][:])
				for block, chunk := range updates {
					responses[block].add(s.kernel, chunk, &factor[0], &p.states)
				}
			}
		}
	}
}

// dotWithMean sets dst to the product of each path of x with one block of copy c's x̄.
func (s *Stepper) dotWithMean(dst *vec.Row, x []float64, c, block int) {
	l := &s.linearized[c]
	if l.probe == nil {
		l.probe = vec.Aligned(s.layout.width)
	}
	copy(l.probe, s.spec.System.Update.Block(l.mean[1:], block))
	s.kernel.Dots(dst, x, l.probe, &firstRow)
}

// firstRow picks the first row for every path.
var firstRow vec.Indices
