package recursion

import (
	"slices"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/runner/internal/sim/lanes"
)

// A shape is the terms of an update, with what they share found once. All the numbers that depend on the
// transition, such as a reward or a part's weight, become columns of one table, so that a step looks up one row.
type shape struct {
	sources [][]int32 // the distinct Part.Row, each of which picks a row by transition
	reads   []operand
	writes  []operand
	terms   []shapedTerm
	common  []commonEntry
	columns []func(e int) float64
	// With a trace, the source of its rows, and the column of its decay less 1: a decay adds that multiple of it.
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
			weight := column(func(e int) float64 { return partWeight(u, part, e) })
			all = append(all, use{operand: slices.Index(*operands, o), weight: weight})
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
	if len(sh.columns)%2 == 1 { // vec.Gather takes two at a time
		column(func(int) float64 { return 0 })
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
	counts, most := lanes.RowEntries(u.Rows), make([]int, len(sh.sources))
	for source, rows := range sh.sources {
		for _, row := range rows {
			most[source] = max(most[source], counts[row])
		}
	}
	return most
}
