package recursion

import (
	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/vec"
)

// generalRule applies any update. A step looks up the transitions' numbers, takes the products
// that the terms read, combines those with one path in each lane, and adds the rows that they write.
type generalRule struct {
	shape
	update *model.Update
	dense  denseRows
	// table has a row for each transition, with the shape's columns.
	table  []float64
	rowsOf [][]uint32 // each source's row, by transition
	tables []rowTable // by source
}

func newGeneralRule(s *model.System) *generalRule {
	u := s.Update
	g := &generalRule{shape: newShape(s), update: u, dense: denseRows{width: vec.PathWidth(s.Width)}}
	g.table = make([]float64, (len(u.Transitions)+1)*len(g.columns))
	for e := range u.Transitions {
		for i, column := range g.columns {
			g.table[e*len(g.columns)+i] = column(e)
		}
	}
	if u.Trace != nil { // a path that waits has ended an episode, and carries nothing
		g.table[len(u.Transitions)*len(g.columns)+g.fading] = -1
	}
	sparse := map[int]*sparseRows{} // by their count of entries
	for source, entries := range g.sourceEntries(u) {
		rows := make([]uint32, len(u.Transitions)+1)
		for e, row := range g.sources[source] {
			rows[e] = uint32(row)
		}
		var table rowTable = &g.dense
		switch {
		case sparseRowWork(entries) < denseRowWork(s.Width):
			if sparse[entries] == nil {
				sparse[entries] = newSparseRows(u, entries)
			}
			table = sparse[entries]
		case g.dense.values == nil:
			g.dense = newDenseRows(u.Rows)
		}
		g.rowsOf, g.tables = append(g.rowsOf, rows), append(g.tables, table)
	}
	return g
}

// linearize has nothing to add to the products of the rows.
func (*generalRule) linearize(*linearized) {}

// generalScratch holds the numbers of one step of a tile.
type generalScratch struct {
	numbers  []vec.Row     // by column
	picks    []vec.Indices // by source
	products []vec.Row     // by read
	amounts  []vec.Row     // by write
	spare    [2]vec.Row
	before   []denseRows // x, for Common
	step     generalStep
}

func (g *generalRule) newScratch(l layout) *generalScratch {
	scratch := &generalScratch{
		numbers: make([]vec.Row, len(g.columns)), picks: make([]vec.Indices, len(g.sources)),
		products: make([]vec.Row, len(g.reads)), amounts: make([]vec.Row, len(g.writes)),
	}
	for _, chunk := range l.newChunks(g.update.Blocks, g.common != nil) {
		scratch.before = append(scratch.before, denseRows{chunk, l.width})
	}
	return scratch
}

// A generalStep is one step of one copy of a tile, under the general rule.
type generalStep struct {
	*generalRule
	*generalScratch
	kernel *vec.Kernel
	batch  *batch
	step   int // in the batch

	// By block.
	x, lags, updates [][]float64
	// trace holds c between steps, and z/ρ during one: see partWeight.
	trace denseRows
}

func (g *generalRule) apply(s *Stepper, p *Paths, c int, b *batch) {
	if s.general == nil {
		s.general = g.newScratch(s.layout)
	}
	first := c * g.update.Blocks
	t := &s.general.step
	*t = generalStep{
		generalRule:    g,
		generalScratch: s.general,
		kernel:         s.kernel,
		batch:          b,
		x:              p.x[first:],
		lags:           p.lags[first:],
		updates:        p.updates[first:],
		trace:          denseRows{p.carried[c], s.layout.width},
	}
	for t.step = range b.picks {
		t.lookUp()
		if g.update.Trace != nil {
			g.tables[g.traceSource].add(t.kernel, t.trace.values, &b.emphasis[t.step], &t.picks[g.traceSource])
		}
		t.move()
		if s.controlled {
			t.addUpdates(s, c)
		}
		if g.update.Trace != nil {
			t.trace.add(t.kernel, t.trace.values, &t.numbers[g.fading], &vec.EachPath)
		}
	}
}

// lookUp finds the numbers and the rows of the paths' transitions.
func (t *generalStep) lookUp() {
	transitions := &t.batch.picks[t.step]
	clear(t.numbers)
	t.kernel.Gather(t.numbers, 1, t.table, len(t.numbers), transitions)
	for source, rows := range t.rowsOf {
		picks := &t.picks[source]
		for lane, e := range transitions {
			picks[lane] = rows[e]
		}
	}
}

// vectors returns the table and the picks that give an operand's vector for each path.
func (t *generalStep) vectors(o operand) (rowTable, *vec.Indices) {
	if o.source == theTrace {
		return &t.trace, &vec.EachPath
	}
	return t.tables[o.source], &t.picks[o.source]
}

// move adds the step to x.
func (t *generalStep) move() {
	for i, read := range t.reads {
		table, picks := t.vectors(read)
		table.dots(t.kernel, &t.products[i], t.x[read.block], picks)
	}
	t.combine()
	t.addCommon()
	for i, write := range t.writes {
		table, picks := t.vectors(write)
		t.change(write.block, t.amounts[i:i+1], table, picks)
	}
}

// combine turns the products into the amount of each vector that the terms write.
func (t *generalStep) combine() {
	clear(t.amounts)
	coefficient := t.spare[:1]
	for _, term := range t.terms {
		if term.constant == none {
			clear(coefficient)
		} else {
			coefficient[0] = t.numbers[term.constant]
		}
		if term.noise != none {
			t.kernel.AddProducts(coefficient, &t.numbers[term.noise], t.batch.noise[t.step:t.step+1])
		}
		for _, read := range term.reads {
			t.kernel.AddProducts(coefficient, &t.numbers[read.weight], t.products[read.operand:read.operand+1])
		}
		for _, write := range term.writes {
			t.kernel.AddProducts(t.amounts[write.operand:write.operand+1], &t.numbers[write.weight], coefficient)
		}
	}
}

// change adds the stepsize times an amount of the rows that are picked to a block of x.
func (t *generalStep) change(block int, amount []vec.Row, table rowTable, picks *vec.Indices) {
	scaled := t.spare[:1]
	t.kernel.Mul(scaled, t.batch.alphas[t.step:t.step+1], amount)
	table.add(t.kernel, t.x[block], &scaled[0], picks)
	if t.lags[block] != nil {
		t.kernel.Mul(t.spare[1:], t.batch.lagWeights[t.step:t.step+1], scaled)
		table.add(t.kernel, t.lags[block], &t.spare[1], picks)
	}
}

// addCommon adds the part of the step that is the same for every transition.
func (t *generalStep) addCommon() {
	for _, entry := range t.common {
		copy(t.before[entry.from].values, t.x[entry.from])
	}
	for _, entry := range t.common {
		t.change(entry.to, t.numbers[entry.weight:entry.weight+1], &t.before[entry.from], &vec.EachPath)
	}
}

// addUpdates adds the terms at x̄ to the control variate's sum.
func (t *generalStep) addUpdates(s *Stepper, c int) {
	for i, read := range t.reads {
		if read.source == theTrace {
			s.dotWithMean(&t.products[i], t.trace.values, c, read.block)
			continue
		}
		products, known := &t.products[i], s.linearized[c].products[read.block]
		for lane, row := range &t.picks[read.source] {
			products[lane] = known[row]
		}
	}
	t.combine()
	for i, write := range t.writes {
		table, picks := t.vectors(write)
		table.add(t.kernel, t.updates[write.block], &t.amounts[i], picks)
	}
}
