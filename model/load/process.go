package load

import (
	"cmp"
	"slices"

	"github.com/tdsde/tdsde/model"
)

// A Process is a chain with rewards, before its episodes are joined end to end.
type Process struct {
	*States
	// Outcomes are sorted by From, and carry no discount yet.
	Outcomes []model.Outcome
	// Done, if not nil, marks the outcomes that end an episode wherever they lead.
	Done []bool
	// Restart is the law of an episode's first state, or nil.
	Restart    []float64
	HasRewards bool

	source *Matrix // for messages; its first rows are the states
}

// Chain matches the rows and columns of a transition matrix. States are ordered
// as the rows are, and then come those that only a column names.
func Chain(m *Matrix) (*Process, error) {
	states, columns, err := chainStates(m)
	if err != nil {
		return nil, err
	}
	if err := m.CheckSize(states.N, states.N); err != nil {
		return nil, err
	}
	for state, label := range states.Labels {
		if other, ok := states.Lookup(fold(label)); fold(label) != label && (!ok || other != state) {
			m.warnf(m.line(state), "%s differs from another label only in case, and is taken for another state", Excerpt(label))
			break
		}
	}
	if len(m.Entries) > MaxTransitions {
		return nil, m.tooManyEntries(MaxTransitions)
	}
	p := &Process{States: states, Outcomes: make([]model.Outcome, 0, len(m.Entries)), HasRewards: m.Rewards != nil, source: m}
	for i, e := range m.Entries {
		o := model.Outcome{From: int(e.Row), To: columns[e.Col], Probability: e.Value}
		if p.HasRewards {
			o.Reward = m.Rewards[i]
		}
		if o.Probability != 0 {
			p.Outcomes = append(p.Outcomes, o)
		}
	}
	// One order, so that the order of columns or lines changes no bit.
	slices.SortFunc(p.Outcomes, func(a, b model.Outcome) int {
		if order := cmp.Or(a.From-b.From, a.To-b.To); order != 0 {
			return order
		}
		return cmp.Or(cmp.Compare(a.Reward, b.Reward), cmp.Compare(a.Probability, b.Probability))
	})
	return p, nil
}

// chainStates returns the states, and the state of each column.
func chainStates(m *Matrix) (*States, []int, error) {
	if m.RowLabels != nil && m.ColLabels != nil {
		rows := NewStates(m.Rows, m.RowLabels)
		labels, columns := slices.Clone(m.RowLabels), make([]int, m.Cols)
		for j, label := range m.ColLabels {
			var ok bool
			if columns[j], ok = rows.Lookup(label); !ok {
				columns[j], labels = len(labels), append(labels, label)
			}
		}
		if len(labels) < m.Rows+m.Cols || m.List {
			return NewStates(len(labels), labels), columns, nil
		}
		m.warnf(0, "the rows (%s) and columns (%s) share no label, so they are matched by position", someOf(m.RowLabels), someOf(m.ColLabels))
	}
	if m.Rows != m.Cols {
		return nil, nil, m.wrongShape("a transition matrix is square, with a row and a column for each state")
	}
	labels := m.RowLabels
	if labels == nil {
		labels = m.ColLabels
	}
	return NewStates(m.Rows, labels), sequence(m.Cols), nil
}

// Assign hands set the value that m has for each outcome that leaves a live
// state. m has a number for each state left, or one for each transition.
func (p *Process) Assign(m *Matrix, set func(o *model.Outcome, value float64)) error {
	value, err := p.valuesOf(m)
	if err != nil {
		return err
	}
	for i := range p.Outcomes {
		if o := &p.Outcomes[i]; !p.Terminal[o.From] {
			v := value(o)
			if !finite(v) {
				return m.errorf(0, "the transition from %s to %s has the value %v; put a finite number there", p.Name(o.From), p.Name(o.To), v)
			}
			set(o, v)
		}
	}
	return nil
}

func (p *Process) valuesOf(m *Matrix) (func(*model.Outcome) float64, error) {
	switch {
	case m.List:
		return p.byTransition(m)
	case !p.PerStateOrTransition("").fits(m.Rows, m.Cols) && m.RowLabels == nil && m.ColLabels == nil:
		return nil, m.wrongShape("there are %d states, so give one number, a list of %[1]d, or a %[1]d×%[1]d matrix", p.N)
	case m.Cols == 1 || m.Rows == 1 && !p.covers(1):
		column, err := p.ByState(m)
		return func(o *model.Outcome) float64 { return column.At(o.From, 0) }, err
	}
	return p.byTransition(m)
}

func (p *Process) byTransition(m *Matrix) (func(*model.Outcome) float64, error) {
	rowLabels, colLabels := m.RowLabels, m.ColLabels
	if m.Rows == m.Cols && rowLabels == nil {
		rowLabels = colLabels
	} else if m.Rows == m.Cols && colLabels == nil {
		colLabels = rowLabels
	}
	rows, err := p.match(m, "row", rowLabels, m.Rows)
	if err != nil {
		return nil, err
	}
	cols, err := p.match(m, "column", colLabels, m.Cols)
	if err != nil {
		return nil, err
	}
	if err := p.checkColumns(m, cols); err != nil {
		return nil, err
	}
	entries := make([]Entry, len(m.Entries))
	for i, e := range m.Entries {
		entries[i] = Entry{int32(rows[e.Row]), int32(cols[e.Col]), e.Value}
	}
	byPlace := func(a, b Entry) int { return int(cmp.Or(a.Row-b.Row, a.Col-b.Col)) }
	slices.SortFunc(entries, byPlace)
	for i := 1; i < len(entries); i++ {
		if e := entries[i]; byPlace(entries[i-1], e) == 0 && cmp.Compare(entries[i-1].Value, e.Value) != 0 {
			return nil, m.errorf(0, "the transition from %s to %s has two values; keep one, or put the rewards in the list of transitions itself",
				p.Name(int(e.Row)), p.Name(int(e.Col)))
		}
	}
	return func(o *model.Outcome) float64 {
		if i, ok := slices.BinarySearchFunc(entries, Entry{Row: int32(o.From), Col: int32(o.To)}, byPlace); ok {
			return entries[i].Value
		}
		return 0
	}, nil
}

// checkColumns refuses a matrix with no column for a state that is entered.
func (p *Process) checkColumns(m *Matrix, cols []int) error {
	present := make([]bool, p.N)
	for _, state := range cols {
		present[state] = true
	}
	for _, o := range p.Outcomes {
		if !m.List && !present[o.To] && !p.Terminal[o.From] {
			return m.wrongShape("state %s is entered but has no column; add one", p.Name(o.To))
		}
	}
	return nil
}

// LostAtEnd finds a terminal state to which m, a number for each state, gives a
// value that no live state has: it was surely meant to count, and will not.
func (p *Process) LostAtEnd(m *Matrix) (state int, found bool) {
	if m.List || min(m.Rows, m.Cols) != 1 {
		return 0, false
	}
	quiet := *m
	column, err := NewStates(p.N, p.Labels).ByState(&quiet)
	if err != nil {
		return 0, false
	}
	live := p.Live()
	for state, terminal := range p.Terminal {
		value := column.At(state, 0)
		if terminal && value != 0 && !slices.ContainsFunc(live, func(s int) bool { return column.At(s, 0) == value }) {
			return state, true
		}
	}
	return 0, false
}
