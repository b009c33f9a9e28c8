package rankone

import (
	"cmp"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/internal/linalg"
)

// shortestRange is the fewest consecutive states that are cheaper as one Target than one by one.
const shortestRange = 6

// mergeTransitions gives each state its groups and their maps. destination returns the index in u.States of the state
// that a transition leads to.
func (u *Update) mergeTransitions(destination func(model.Transition) int) {
	transitions, first := u.System.Update.Transitions, u.System.First
	columns := columnsOf(u.System.Update)
	var order []int
	for s := range u.States {
		state := &u.States[s]
		order = order[:0]
		for e := first[state.Number]; e < first[state.Number+1]; e++ {
			order = append(order, e)
		}
		// Sort so that the transitions of a group are consecutive, and those of equal weights are in the order of their
		// targets. Neighbours with equal reads then merge into a map, whose targets can join into ranges.
		slices.SortStableFunc(order, func(a, b int) int {
			byTarget := transitions[a].To - transitions[b].To
			return cmp.Or(columns.compareWrites(a, b), compareNumbers(columns.readWeights, a, b), byTarget)
		})
		var g *Group
		var h *Map
		for _, e := range order {
			startsGroup := g == nil || columns.compareWrites(h.transition, e) != 0
			if startsGroup {
				state.Groups = append(state.Groups, Group{})
				g = &state.Groups[len(state.Groups)-1]
			}
			if startsGroup || !columns.sameReads(h.transition, e) {
				g.Maps = append(g.Maps, Map{transition: e})
				h = &g.Maps[len(g.Maps)-1]
			}
			t := transitions[e]
			g.Probability += t.Probability
			h.Probability += t.Probability
			h.Targets = append(h.Targets, Target{destination(t), 1, t.Probability})
		}
		if len(state.Groups) == 1 { // its sum is 1 but for rounding, which would leak probability at every step
			g.Probability = 1
		}
	}
	for _, g := range u.AllGroups {
		for i, h := range g.Maps {
			g.Targets = append(g.Targets, h.Targets...)
			g.Maps[i].Targets = joinRanges(h.Targets)
		}
		g.Targets = joinRanges(g.Targets)
	}
}

// joinRanges takes targets of one state each, and returns them with each state once and with long ranges joined.
func joinRanges(single []Target) (joined []Target) {
	states := make(linalg.Sparse, len(single))
	for i, t := range single {
		states[i] = linalg.Entry{Index: t.First, Value: t.Probability}
	}
	for states = states.Merged(); len(states) > 0; {
		first, count := states[0], 1
		for count < len(states) && states[count] == (linalg.Entry{Index: first.Index + count, Value: first.Value}) {
			count++
		}
		if count < shortestRange {
			count = 1
		}
		joined = append(joined, Target{first.Index, count, first.Value})
		states = states[count:]
	}
	return joined
}

// columns holds all that decides whether two transitions can merge, each as a column with an entry per transition.
// Those of a group agree in the write columns, which include the trace's. Those of a map agree in all.
type columns struct {
	writeRows, readRows                      []model.Part // which of the update's Rows each part takes
	writeNumbers, readWeights, readConstants [][]float64
	firstEqual                               []int32 // for each of those Rows, the first that equals it
}

func columnsOf(u *model.Update) *columns {
	c := &columns{firstEqual: firstEqualRows(u.Rows)}
	addNumbers := func(dst *[][]float64, columns ...[]float64) {
		for _, column := range columns {
			if column != nil {
				*dst = append(*dst, column)
			}
		}
	}
	addParts := func(rows *[]model.Part, weights *[][]float64, parts ...model.Part) {
		for _, p := range parts {
			if p.Row != nil {
				*rows = append(*rows, p)
			}
			addNumbers(weights, p.Weights)
		}
	}
	for _, t := range u.Terms {
		addParts(&c.writeRows, &c.writeNumbers, t.Write...)
		addParts(&c.readRows, &c.readWeights, t.Read...)
		addNumbers(&c.readConstants, t.Constant, t.Noise)
		if sharesNoise(u) { // the noise is then a term of its own, which writes along Σⱼ σⱼuⱼ
			addNumbers(&c.writeNumbers, t.Noise)
		}
	}
	if t := u.Trace; t != nil {
		addParts(&c.writeRows, &c.writeNumbers, model.Part{Row: t.Row})
		addNumbers(&c.writeNumbers, t.Ratio, t.Decay, t.FollowOn)
	}
	return c
}

// firstEqualRows returns, for each row, the index of the first that equals it.
func firstEqualRows(rows *mat.Dense) []int32 {
	n, _ := rows.Dims()
	order, first := make([]int, n), make([]int32, n)
	for i := range order {
		order[i] = i
	}
	compare := func(a, b int) int { return slices.Compare(rows.RawRowView(a), rows.RawRowView(b)) }
	slices.SortStableFunc(order, compare)
	for i, row := range order {
		first[row] = int32(row)
		if i > 0 && compare(order[i-1], row) == 0 {
			first[row] = first[order[i-1]]
		}
	}
	return first
}

func (c *columns) compareWrites(a, b int) int {
	return cmp.Or(c.compareRows(c.writeRows, a, b), compareNumbers(c.writeNumbers, a, b))
}

func (c *columns) sameReads(a, b int) bool {
	return compareNumbers(c.readWeights, a, b) == 0 &&
		compareNumbers(c.readConstants, a, b) == 0 &&
		c.compareRows(c.readRows, a, b) == 0
}

func (c *columns) compareRows(parts []model.Part, a, b int) int {
	for i := range parts {
		if x, y := c.rowKey(&parts[i], a), c.rowKey(&parts[i], b); x != y {
			return cmp.Compare(x, y)
		}
	}
	return 0
}

// rowKey returns a number that is the same on two transitions if a part takes equal rows there, or has the weight 0 on
// both.
func (c *columns) rowKey(p *model.Part, e int) int32 {
	if p.Weights != nil && p.Weights[e] == 0 {
		return -1
	}
	return c.firstEqual[p.Row[e]]
}

func compareNumbers(columns [][]float64, a, b int) int {
	for _, column := range columns {
		if column[a] != column[b] {
			return cmp.Compare(column[a], column[b])
		}
	}
	return 0
}
