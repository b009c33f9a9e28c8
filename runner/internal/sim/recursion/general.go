package recursion

import (
	"slices"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/runner/internal/vec"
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

// A shape is the terms of an update, with what they share found once.
type shape struct {
	sources [][]int32 // the distinct Part.Row
	reads   []operand
	writes  []operand
	terms   []shapedTerm
	common  []commonEntry
	columns []func(e int) float64
	// With a trace, the source of its rows and the column of its decay less 1.
	traceSource, fading int
}

// A commonEntry is an entry of Common that is not 0. Its weight has a column, so that it is 0 for a path that waits.
type commonEntry struct{ to, from, weight int }

// An operand is a vector that terms read or write: the row that a source picks, or the trace, in one block.
type operand struct{ source, block int }

// theTrace is the source of an operand that is the trace.
const theTrace = -1

// A use is one of a shape's reads or writes, with the column of its weight.
type use struct{ operand, weight int }

type shapedTerm struct {
	constant, noise int // columns, or none
	reads, writes   []use
}

const none = -1

func newShape(s *model.System) shape {
	u, sh := s.Update, shape{}
	column := func(value func(e int) float64) int {
		sh.columns = append(sh.columns, value)
		return len(sh.columns) - 1
	}
	uses := func(parts []model.Part, operands *[]operand) (all []use) {
		for _, part := range parts {
			o := operand{sh.source(part.Row), part.Block}
			if !slices.Contains(*operands, o) {
				*operands = append(*operands, o)
			}
			all = append(all, use{slices.Index(*operands, o), column(func(e int) float64 { return partWeight(u, part, e) })})
		}
		return all
	}
	scale := noiseScale(s)
	for _, term := range u.Terms {
		shaped := shapedTerm{none, none, uses(term.Read, &sh.reads), uses(term.Write, &sh.writes)}
		if term.Constant != nil {
			shaped.constant = column(term.ConstantAt)
		}
		if term.Noise != nil {
			shaped.noise = column(func(e int) float64 { return scale * term.Noise[e] })
		}
		sh.terms = append(sh.terms, shaped)
	}
	for to := 0; to < u.Blocks && u.Common != nil; to++ {
		for from, weight := range u.Common.RawRowView(to) {
			if weight != 0 {
				sh.common = append(sh.common, commonEntry{to, from, column(func(int) float64 { return weight })})
			}
		}
	}
	if u.Trace != nil {
		sh.traceSource, sh.fading = sh.source(u.Trace.Row), column(func(e int) float64 { return traceDecay(u, e) - 1 })
	}
	return sh
}

// source returns the number of a Part.Row, which it adds if it is new.
func (sh *shape) source(rows []int32) int {
	if rows == nil {
		return theTrace
	}
	known := slices.IndexFunc(sh.sources, func(other []int32) bool { return &other[0] == &rows[0] })
	if known >= 0 {
		return known
	}
	sh.sources = append(sh.sources, rows)
	return len(sh.sources) - 1
}

// sourceEntries returns, for each source, the most entries that are not 0 in one of its rows.
func (sh *shape) sourceEntries(u *model.Update) []int {
	counts, most := entryCounts(u), make([]int, len(sh.sources))
	for source, rows := range sh.sources {
		for _, row := range rows {
			most[source] = max(most[source], counts[row])
		}
	}
	return most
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
		case sparseRowCost(entries) < denseRowCost(s.Width):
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

func (g *generalRule) bytes() int {
	return g.dense.bytes() + 8*len(g.table) + 4*len(g.rowsOf)*len(g.update.Transitions)
}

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
	for _, piece := range l.newPieces(g.update.Blocks, g.common != nil) {
		scratch.before = append(scratch.before, denseRows{piece, l.width})
	}
	return scratch
}
