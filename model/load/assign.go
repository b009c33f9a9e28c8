package load

import (
	"cmp"
	"slices"

	"github.com/tdsde/tdsde/model/internal/numeric"
)

// ByOutcome returns the value that m has for each outcome, or 0 if that is not used. m has a number for each
// state left, for each state and action, for each transition, or for each action and transition.
func (env *Environment) ByOutcome(m *Matrix) ([]float64, error) {
	value, err := env.valuesOf(m)
	values := make([]float64, len(env.Outcomes))
	for i := 0; i < len(values) && err == nil; i++ {
		if o := &env.Outcomes[i]; env.Used(o) {
			values[i], err = value(o)
		}
	}
	return values, err
}

// CheckRewards refuses a reward that came with the transitions, is used, and is missing.
func (env *Environment) CheckRewards() error {
	for i := range env.Outcomes {
		if o := &env.Outcomes[i]; env.Used(o) && !numeric.Finite(o.Reward) {
			return env.source.notFinite(int(o.line), "the reward of "+env.Describe(o), o.Reward)
		}
	}
	return nil
}

// valuesOf matches m to the states and actions, and returns what looks up an outcome in it.
func (env *Environment) valuesOf(m *Matrix) (func(*Outcome) (float64, error), error) {
	isBare := m.isPlain() && m.RowLabels == nil && m.ColLabels == nil
	isMisshapen := isBare && !env.fitsOutcomes(m.Rows, m.Cols)
	switch {
	case m.Layers > 0 && env.Actions == nil:
		return nil, m.errorf(0, "these values go by action, and the transitions have no actions; "+
			"give one for each state or transition")
	case isMisshapen && env.Actions != nil:
		return nil, m.wrongShape("there are %d states and %d actions, so give one number, a list of %[1]d, "+
			"a %[1]d×%[2]d matrix or a %[2]d×%[1]d×%[1]d array", env.N, env.Actions.N)
	case isMisshapen:
		return nil, m.wrongShape("there are %d states, so give one number, a list of %[1]d, or a %[1]d×%[1]d matrix",
			env.N)
	case env.isByState(m):
		column, err := env.ByState(m)
		return func(o *Outcome) (float64, error) { return column.At(o.From, 0), nil }, err
	}
	g, err := env.matchGrid(m, env.columnsAreActions(m))
	if err != nil {
		return nil, err
	}
	for i := 1; i < len(g.cells); i++ {
		a, b := g.cells[i-1], g.cells[i]
		if compareCells(a, b) == 0 && cmp.Compare(m.Entries[a.entry].Value, m.Entries[b.entry].Value) != 0 {
			later := int(max(a.entry, b.entry))
			return nil, m.errorf(m.entryLine(later), "a transition from %s has two values; "+
				"keep one, or put the rewards in the list of transitions itself", env.Name(int(a.state)))
		}
	}
	return func(o *Outcome) (float64, error) { return env.lookUp(g, o) }, nil
}

// isByState reports whether m has one number for each state. A map with one inner key that is a state or an action
// has not.
func (env *Environment) isByState(m *Matrix) bool {
	hasInnerKey := m.Sparse && (env.HasAll(m.ColLabels) || env.namesActions(m.ColLabels))
	isColumn := m.Cols == 1 && !hasInnerKey
	return m.isPlain() && (isColumn || env.isFlat(m))
}

func (env *Environment) namesActions(labels []string) bool {
	return env.Actions != nil && env.Actions.HasAll(labels)
}

// columnsAreActions tells columns of actions from those of next states: by their labels, and else by their number.
func (env *Environment) columnsAreActions(m *Matrix) bool {
	headerSays := m.isList() && !m.Sparse // a sparse list came from maps, and had none
	namesActions := env.namesActions(m.ColLabels)
	switch {
	case m.ByAction, headerSays, env.Actions == nil, m.Layers > 0, namesNextStates(m.ColsName):
		return m.ByAction
	case namesActions != env.HasAll(m.ColLabels):
		return namesActions
	case m.Cols == env.N && env.N == env.Actions.N:
		m.warnf("there are as many actions as states, and the columns were taken for actions; " +
			"if they are next states, give a list with the columns from and to")
	}
	return m.Cols == env.Actions.N || m.Sparse && namesActions
}

// A grid is a matrix whose entries have been matched to states and actions.
type grid struct {
	m        *Matrix
	byAction bool       // the columns are actions, not next states
	cells    []gridCell // in order
	rows     []int      // the state of each
	// hasColumn says which states or actions have one.
	hasColumn []bool
}

// A gridCell says where one of the entries belongs.
type gridCell struct{ state, layer, column, entry int32 }

func compareCells(a, b gridCell) int {
	return int(cmp.Or(a.state-b.state, a.layer-b.layer, a.column-b.column))
}

// matchGrid matches m's rows to states, its columns to states or actions, and its layers to actions.
func (env *Environment) matchGrid(m *Matrix, byAction bool) (*grid, error) {
	rowAxis, colAxis := m.rows(), m.columns()
	colNames, needed := env.Names, env.Live()
	switch square := m.Rows == m.Cols && !m.isList(); {
	case byAction:
		colNames, needed = env.Actions, sequence(env.Actions.N)
	case square && rowAxis.labels == nil:
		rowAxis.labels = colAxis.labels
	case square && colAxis.labels == nil:
		colAxis.labels = rowAxis.labels
	}
	rows, err := env.matchAll(m, rowAxis)
	if err != nil {
		return nil, err
	}
	cols, err := colNames.match(m, colAxis, needed)
	if err != nil {
		return nil, err
	}
	if !byAction {
		colAxis.role.noun = "next state"
	}
	layers := []int{0}
	if m.Layers > 0 {
		layers, err = env.Actions.match(m, m.layers(), sequence(env.Actions.N))
		if err != nil {
			return nil, err
		}
	}
	g := &grid{m: m, byAction: byAction, rows: rows, hasColumn: marks(cols, colNames.N)}
	g.cells = make([]gridCell, len(m.Entries))
	for i, e := range m.Entries {
		g.cells[i] = gridCell{int32(rows[e.Row]), int32(layers[m.layerOf(i)]), int32(cols[e.Col]), int32(i)}
	}
	slices.SortFunc(g.cells, compareCells)
	return g, nil
}

// lookUp returns a grid's value for an outcome. What a list leaves out is 0.
func (env *Environment) lookUp(g *grid, o *Outcome) (float64, error) {
	m := g.m
	key := gridCell{state: int32(o.From), column: int32(o.To)}
	if g.byAction {
		key.column = o.Action
	}
	if m.Layers > 0 {
		key.layer = o.Action
	}
	switch {
	case m.isPartial() || g.hasColumn[key.column]:
	case g.byAction:
		return 0, m.wrongShape("action %s is taken but has no column; add one", env.Actions.Name(int(o.Action)))
	default:
		return 0, m.wrongShape("state %s is entered but has no column; add one", env.Name(o.To))
	}
	i, found := slices.BinarySearchFunc(g.cells, key, compareCells)
	if !found {
		return 0, nil
	}
	entry := int(g.cells[i].entry)
	return m.Entries[entry].Value, m.checkFinite(entry)
}

// WarnIfLostAtEnd looks for a terminal state to which m, a reward for each state, gives a
// value that no live state has: it was surely meant to count, and will not.
func (env *Environment) WarnIfLostAtEnd(m *Matrix) {
	if !env.isByState(m) {
		return
	}
	quiet := *m // a copy, so that its warnings are not given twice
	column, err := NewStates(env.N, env.Labels).ByState(&quiet)
	if err != nil {
		return
	}
	live := env.Live()
	for state, terminal := range env.Terminal {
		value := column.At(state, 0)
		hasIt := func(other int) bool { return column.At(other, 0) == value }
		if terminal && value != 0 && !slices.ContainsFunc(live, hasIt) {
			m.warnf("a reward for a state is paid on leaving it, so that of the terminal state %s is never paid; "+
				"to pay on entering, give a matrix", env.Name(state))
			return
		}
	}
}
