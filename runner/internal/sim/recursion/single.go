package recursion

import (
	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/runner/internal/vec"
)

// singleSteps holds what the engines that take one step at a time share. Their update
// has one term, which reads a multiple of one row v less another u, and writes u.
type singleSteps struct {
	system *model.System
	alpha  float64
	chain  *vec.Chain
	edges  []vec.Edge // by transition
}

func newSingleSteps(spec Spec) singleSteps {
	s, term := spec.System, spec.System.Update.Terms[0]
	edges, scale := make([]vec.Edge, len(s.Update.Transitions)), spec.Alpha*noiseScale(s)
	for e := range edges {
		v, u := term.Read[0], term.Read[1]
		edges[e] = vec.Edge{
			From: uint32(u.Row[e]), To: uint32(v.Row[e]),
			Offset: spec.Alpha * term.ConstantAt(e), Slope: v.Weight(e), Spread: scale * term.NoiseAt(e),
		}
	}
	return singleSteps{s, spec.Alpha, transitionChain(s), edges}
}

// controlMaps gives each row's product with x̄.
func (s singleSteps) controlMaps() (maps []float64) {
	u := s.system.Update
	for row := range rowCount(u) {
		maps = append(append(maps, 0), u.Rows.RawRowView(row)...)
	}
	return maps
}

func (s singleSteps) tableBytes() int { return s.chain.Bytes() + 32*len(s.edges) }

// denseSteps is the engine for wide rows.
type denseSteps struct {
	singleSteps
	rows []float64
}

func newDenseSteps(spec Spec) *denseSteps {
	d, u := &denseSteps{singleSteps: newSingleSteps(spec)}, spec.System.Update
	d.rows = vec.Aligned(rowCount(u) * d.width())
	for row := range rowCount(u) {
		copy(d.rows[row*d.width():], u.Rows.RawRowView(row))
	}
	return d
}

func (d *denseSteps) width() int { return (d.system.D + 3) &^ 3 }

func (d *denseSteps) bytes() int { return d.tableBytes() + 8*len(d.rows) }

func (d *denseSteps) advance(s *Stepper, p *Paths, steps int) {
	values := s.controlValues()
	var noise *vec.Row
	if s.draws.noisy {
		noise = &s.draws.noise[0]
	}
	s.draws.each(p, d.chain, 1, steps, func() {
		s.kernel.RankOne(p.x, d.rows, d.edges, &s.draws.picks, noise, d.alpha, p.updates, values)
	})
}

// sparseSteps is the engine for tabular, aggregated and other sparse features. Its cost does not grow with D.
type sparseSteps struct {
	singleSteps
	entries int
	rows    model.Sparse // entries for each row, padded with zeros
}

func newSparseSteps(spec Spec) *sparseSteps {
	u := spec.System.Update
	s := &sparseSteps{singleSteps: newSingleSteps(spec), entries: mostEntries(u)}
	s.rows = make(model.Sparse, rowCount(u)*s.entries)
	for row := range rowCount(u) {
		copy(s.row(uint32(row)), u.SparseRow(row))
	}
	return s
}

func (s *sparseSteps) row(row uint32) model.Sparse { return s.rows[int(row)*s.entries:][:s.entries] }

func (s *sparseSteps) width() int { return s.system.D }

func (s *sparseSteps) bytes() int { return s.tableBytes() + 16*len(s.rows) }

func (s *sparseSteps) advance(stepper *Stepper, p *Paths, steps int) {
	values, draws, step := stepper.controlValues(), stepper.draws, s.step
	if s.entries == 1 && p.squares == nil {
		step = s.stepOneEntry
	}
	draws.each(p, s.chain, 1, steps, func() { step(p, &draws.picks, &draws.noise[0], values) })
}

func (s *sparseSteps) step(p *Paths, picks *vec.Indices, noise *vec.Row, values []float64) {
	d := s.system.D
	for lane, pick := range picks {
		edge, x, slope := &s.edges[pick], p.x[lane*d:], 0.0
		u, v, offset := s.row(edge.From), s.row(edge.To), edge.Offset+edge.Spread*noise[lane]
		for j, entry := range u {
			slope += edge.Slope*v[j].Value*x[v[j].Index] - entry.Value*x[entry.Index]
		}
		for _, entry := range u {
			change := (offset + s.alpha*slope) * entry.Value
			if p.squares != nil {
				p.squares[lane] += change * (2*(s.system.ThetaStar[entry.Index]+x[entry.Index]) + change)
			}
			x[entry.Index] += change
			if values != nil {
				p.updates[lane*d+entry.Index] += (offset + edge.Slope*values[edge.To] - values[edge.From]) * entry.Value
			}
		}
	}
}

// stepOneEntry is step without its loops, which takes half the time.
func (s *sparseSteps) stepOneEntry(p *Paths, picks *vec.Indices, noise *vec.Row, values []float64) {
	d, alpha, edges, rows, x := s.system.D, s.alpha, s.edges, s.rows, p.x
	for lane, pick := range picks {
		edge := &edges[pick]
		u, v, offset := rows[edge.From], rows[edge.To], edge.Offset+edge.Spread*noise[lane]
		own := &x[lane*d+u.Index]
		*own += (offset + alpha*(edge.Slope*v.Value*x[lane*d+v.Index]-u.Value**own)) * u.Value
		if values != nil {
			p.updates[lane*d+u.Index] += (offset + edge.Slope*values[edge.To] - values[edge.From]) * u.Value
		}
	}
}
