package exact

import (
	"cmp"
	"iter"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/tdsde/tdsde/model"
)

// findGroups merges each state's transitions into groups and branches. destination gives
// the place of the state that a transition leads to.
func (f *frame) findGroups(destination func(model.Transition) int) {
	u, first := f.system.Update, f.system.First
	like := newLikeness(u)
	var order []int
	for s := range f.states {
		st := &f.states[s]
		order = order[:0]
		for e := first[st.number]; e < first[st.number+1]; e++ {
			order = append(order, e)
		}
		slices.SortStableFunc(order, func(a, b int) int {
			return cmp.Or(like.compareWrites(a, b), like.compareReadWeights(a, b), u.Transitions[a].To-u.Transitions[b].To)
		})
		var g *group
		var b *branch
		for _, e := range order {
			if g == nil || like.compareWrites(b.transition, e) != 0 {
				st.groups = append(st.groups, group{})
				g, b = &st.groups[len(st.groups)-1], nil
			}
			if b == nil || !like.sameReads(b.transition, e) {
				g.branches = append(g.branches, branch{transition: e})
				b = &g.branches[len(g.branches)-1]
			}
			g.probability += u.Transitions[e].Probability
			b.probability += u.Transitions[e].Probability
			b.targets = append(b.targets, target{destination(u.Transitions[e]), 1, u.Transitions[e].Probability})
		}
		if len(st.groups) == 1 {
			g.probability = 1
		}
	}
	for _, g := range f.allGroups {
		for i := range g.branches {
			g.targets = append(g.targets, g.branches[i].targets...)
			g.branches[i].targets = joinRuns(g.branches[i].targets)
		}
		g.targets = joinRuns(g.targets)
	}
}

// joinRuns takes targets of one state each, and returns them with each state once and with long runs joined.
func joinRuns(single []target) (joined []target) {
	slices.SortStableFunc(single, func(a, b target) int { return a.first - b.first })
	distinct := single[:0]
	for _, t := range single {
		if n := len(distinct); n > 0 && distinct[n-1].first == t.first {
			distinct[n-1].probability += t.probability
		} else {
			distinct = append(distinct, t)
		}
	}
	for len(distinct) > 0 {
		run := distinct[0]
		for run.count < len(distinct) && distinct[run.count] == (target{run.first + run.count, 1, run.probability}) {
			run.count++
		}
		if run.count < shortestRun {
			run.count = 1
		}
		joined, distinct = append(joined, run), distinct[run.count:]
	}
	return joined
}

// successors yields each state among some targets, with its probability.
func successors(targets []target) iter.Seq2[int, float64] {
	return func(yield func(to int, probability float64) bool) {
		for _, t := range targets {
			for to := t.first; to < t.first+t.count; to++ {
				if !yield(to, t.probability) {
					return
				}
			}
		}
	}
}

// A likeness compares what an update does on two transitions.
type likeness struct {
	// The columns, by transition, that the writes and the reads depend on.
	writeRows, readRows                      []partRows
	writeNumbers, readWeights, readConstants [][]float64
}

// partRows names the row of a part on each transition, with one name for equal rows.
type partRows struct {
	model.Part
	names []int32
}

func (p partRows) at(e int) int32 {
	if p.Weights != nil && p.Weights[e] == 0 {
		return -1
	}
	return p.names[p.Row[e]]
}

func newLikeness(u *model.Update) *likeness {
	l, names := &likeness{}, rowNames(u.Rows)
	add := func(rows *[]partRows, weights *[][]float64, parts ...model.Part) {
		for _, p := range parts {
			if p.Row != nil {
				*rows = append(*rows, partRows{p, names})
			}
			*weights = append(*weights, p.Weights)
		}
	}
	for _, t := range u.Terms {
		add(&l.writeRows, &l.writeNumbers, t.Write...)
		add(&l.readRows, &l.readWeights, t.Read...)
		l.readConstants = append(l.readConstants, t.Constant, t.Noise)
		if sharesNoise(u) {
			l.writeNumbers = append(l.writeNumbers, t.Noise)
		}
	}
	if t := u.Trace; t != nil {
		add(&l.writeRows, &l.writeNumbers, model.Part{Row: t.Row})
		l.writeNumbers = append(l.writeNumbers, t.Ratio, t.Decay, t.FollowOn)
	}
	for _, columns := range []*[][]float64{&l.writeNumbers, &l.readWeights, &l.readConstants} {
		*columns = slices.DeleteFunc(*columns, func(column []float64) bool { return column == nil })
	}
	return l
}

// rowNames gives each row the number of the first that equals it.
func rowNames(rows *mat.Dense) []int32 {
	n, _ := rows.Dims()
	order, names := make([]int, n), make([]int32, n)
	for i := range order {
		order[i] = i
	}
	compare := func(a, b int) int { return slices.Compare(rows.RawRowView(a), rows.RawRowView(b)) }
	slices.SortStableFunc(order, compare)
	for i, row := range order {
		names[row] = int32(row)
		if i > 0 && compare(order[i-1], row) == 0 {
			names[row] = names[order[i-1]]
		}
	}
	return names
}

func (l *likeness) compareWrites(a, b int) int {
	return cmp.Or(compareRows(l.writeRows, a, b), compareNumbers(l.writeNumbers, a, b))
}

func (l *likeness) compareReadWeights(a, b int) int { return compareNumbers(l.readWeights, a, b) }

func (l *likeness) sameReads(a, b int) bool {
	return l.compareReadWeights(a, b) == 0 && compareNumbers(l.readConstants, a, b) == 0 && compareRows(l.readRows, a, b) == 0
}

func compareRows(parts []partRows, a, b int) int {
	for i := range parts {
		if x, y := parts[i].at(a), parts[i].at(b); x != y {
			return cmp.Compare(x, y)
		}
	}
	return 0
}

func compareNumbers(columns [][]float64, a, b int) int {
	for _, column := range columns {
		if column[a] != column[b] {
			return cmp.Compare(column[a], column[b])
		}
	}
	return 0
}
