package load

import (
	"cmp"
	"iter"
	"slices"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/load/internal/cell"
)

// An Outcome is one thing that can happen in a state. It carries no discount yet.
type Outcome struct {
	model.Outcome
	Action int32 // 0 where there are none
	line   int32 // of a list
	Done   bool  // it ends an episode, wherever it leads
}

// A Process is a chain with rewards, before its episodes are joined end to end. If it
// has actions, its probabilities are given the action until Follow has been called.
type Process struct {
	*States
	Actions  *Names    // or nil
	Outcomes []Outcome // sorted by From and then Action
	// Restart is the law of an episode's first state, or nil.
	Restart    []float64
	HasRewards bool
	OffPolicy  bool

	source *Matrix // for messages
	rows   []int   // the state of each of its rows
}

// Warnings returns what reading and normalizing the process gave rise to.
func (p *Process) Warnings() []string { return p.source.Warnings }

// Chain matches the rows and columns of a transition matrix, whose layers, if it has any, are
// actions. States are ordered as the rows are, and then come those that only a column names.
func Chain(m *Matrix) (*Process, error) {
	states, columns, err := chainStates(m)
	switch {
	case err != nil:
		return nil, err
	case states.N > MaxStates:
		return nil, m.tooLarge()
	case len(m.Entries) > MaxTransitions:
		return nil, m.tooManyEntries(MaxTransitions)
	case m.Layers > MaxActions:
		return nil, m.errorf(0, "there are %d actions and the limit is %d; leave out those that no policy takes", m.Layers, MaxActions)
	}
	p := &Process{States: states, HasRewards: m.Rewards != nil, source: m, rows: sequence(m.Rows)}
	if m.List {
		p.orderByNumber(columns)
	}
	actions := p.nameActions(m)
	p.unordered = m.Unordered && !cell.IsRun(p.Labels)
	warnOfCase(m, p.Names)
	warnOfCase(m, p.Actions)
	p.Outcomes = make([]Outcome, 0, len(m.Entries))
	for i, e := range m.Entries {
		o := Outcome{Action: actions[m.layerOf(i)], line: int32(m.entryLine(i)), Done: m.Done != nil && m.Done[i]}
		o.From, o.To, o.Probability = p.rows[e.Row], columns[e.Col], e.Value
		if p.HasRewards {
			o.Reward = m.Rewards[i]
		}
		if o.Probability != 0 {
			p.Outcomes = append(p.Outcomes, o)
		}
	}
	slices.SortFunc(p.Outcomes, compareOutcomes)
	p.markEnds()
	return p, nil
}

// compareOutcomes gives one order, so that the order of columns or lines changes no bit.
func compareOutcomes(a, b Outcome) int {
	if order := cmp.Or(a.From-b.From, int(a.Action-b.Action), a.To-b.To); order != 0 {
		return order
	}
	return cmp.Or(cmp.Compare(a.Reward, b.Reward), cmp.Compare(a.Probability, b.Probability))
}

// chainStates returns the states, and the state of each column.
func chainStates(m *Matrix) (*States, []int, error) {
	if m.RowLabels != nil && m.ColLabels != nil {
		rows := NewStates(m.Rows, m.RowLabels)
		labels, columns := slices.Clone(m.RowLabels), make([]int, m.Cols)
		for j, label := range m.ColLabels {
			state, ok := rows.Lookup(label)
			if !ok {
				state, labels = len(labels), append(labels, label)
			}
			columns[j] = state
		}
		if len(labels) < m.Rows+m.Cols || m.List {
			return NewStates(len(labels), labels), columns, nil
		}
		m.warnf(0, "the rows (%s) and columns (%s) share no label, so they are matched by position", someOf(m.RowLabels), someOf(m.ColLabels))
	}
	switch {
	case m.Rows != m.Cols && m.Layers == m.Cols:
		return nil, nil, m.wrongShape("the actions come first, so save P.transpose(1, 0, 2)")
	case m.Rows != m.Cols && m.Layers == m.Rows:
		return nil, nil, m.wrongShape("the actions come first, so save P.transpose(2, 0, 1)")
	case m.Rows != m.Cols:
		return nil, nil, m.wrongShape("a transition matrix is square, with a row and a column for each state")
	case m.RowLabels == nil:
		return NewStates(m.Rows, m.ColLabels), sequence(m.Cols), nil
	}
	return NewStates(m.Rows, m.RowLabels), sequence(m.Cols), nil
}

// orderByNumber puts states whose labels count from 0 or 1 in that order, which is the one that other files
// will have, whatever the order of a list's lines. Columns, like p.rows, holds states, and is renumbered.
func (p *Process) orderByNumber(columns []int) {
	labels, renumbered := make([]string, p.N), make([]int, p.N)
	for state, old := range p.InLine() {
		labels[state], renumbered[old] = p.Label(old), state
	}
	if !cell.IsRun(labels) {
		return
	}
	p.States = NewStates(p.N, labels)
	for _, states := range [][]int{p.rows, columns} {
		for i, old := range states {
			states[i] = renumbered[old]
		}
	}
}

func warnOfCase(m *Matrix, names *Names) {
	for i := 0; names != nil && i < len(names.Labels); i++ {
		label := names.Labels[i]
		if other, ok := names.Lookup(fold(label)); fold(label) != label && (!ok || other != i) {
			m.warnf(0, "%s differs from another label only in case, and is taken for another %s", Excerpt(label), names.noun)
			return
		}
	}
}

// nameActions returns the action of each of m's layers. They keep their order, unless their labels are numbers.
func (p *Process) nameActions(m *Matrix) []int32 {
	if m.Layers == 0 {
		return []int32{0}
	}
	actions := make([]int32, m.Layers)
	var labels []string
	for action, layer := range newNames("action", m.Layers, m.LayerLabels).inLine(sequence(m.Layers)) {
		actions[layer] = int32(action)
		if m.LayerLabels != nil {
			labels = append(labels, m.LayerLabels[layer])
		}
	}
	p.Actions = newNames("action", m.Layers, labels)
	return actions
}

// markEnds makes terminal the states that have no row, and are entered only as an episode ends.
func (p *Process) markEnds() {
	hasRow := marks(p.rows, p.N)
	for _, o := range p.Outcomes {
		p.Terminal[o.To] = o.Done && !hasRow[o.To]
	}
	for _, o := range p.Outcomes {
		p.Terminal[o.To] = p.Terminal[o.To] && o.Done
	}
}

// leaving returns the outcomes of a state.
func (p *Process) leaving(state int) []Outcome {
	first := func(state int) int {
		i, _ := slices.BinarySearchFunc(p.Outcomes, state, func(o Outcome, s int) int { return o.From - s })
		return i
	}
	return p.Outcomes[first(state):first(state+1)]
}

// byAction splits the outcomes of a state into those of each action that it offers.
func byAction(outcomes []Outcome) iter.Seq2[int, []Outcome] {
	return func(yield func(int, []Outcome) bool) {
		for len(outcomes) > 0 {
			action := outcomes[0].Action
			count := slices.IndexFunc(outcomes, func(o Outcome) bool { return o.Action != action })
			if count < 0 {
				count = len(outcomes)
			}
			if !yield(int(action), outcomes[:count]) {
				return
			}
			outcomes = outcomes[count:]
		}
	}
}

// Used reports whether an outcome's reward ever enters an update.
func (p *Process) Used(o *Outcome) bool { return !p.Terminal[o.From] && (!p.OffPolicy || o.Ratio > 0) }

// Describe names an outcome in a message.
func (p *Process) Describe(o *Outcome) string {
	text := "the transition from " + p.Name(o.From) + " to " + p.Name(o.To)
	if p.Actions != nil {
		text += " under action " + p.Actions.Name(int(o.Action))
	}
	return text
}
