package load

import (
	"slices"

	"github.com/tdsde/tdsde/model/load/internal/cell"
	"github.com/tdsde/tdsde/model/load/internal/each"
	"github.com/tdsde/tdsde/model/load/internal/limit"
)

// An order numbers the states and actions of a transition matrix. The names of its fields are part of a stored format.
type order struct {
	N               int
	States, Actions []string // their labels, or nil
	// The state of each row and of each column, and the action of each layer.
	Rows, Columns, Layers []int
	ByPosition            bool // the labels of the rows and columns were not matched
}

// arrange orders the states as the rows are, and then those that only a column names. The lines of a list
// and the keys of a map have no order of their own, so there states that count from 0 or 1 go by number.
func arrange(m *Matrix) (*order, error) {
	o := &order{N: m.Rows, States: m.RowLabels, Rows: sequence(m.Rows), Columns: sequence(m.Cols)}
	if !o.matchColumns(m) {
		if err := o.pairByPosition(m); err != nil {
			return nil, err
		}
	}
	switch {
	case o.N > MaxStates:
		return nil, m.errorf(0, "%v", limit.TooLarge)
	case len(m.Entries) > MaxTransitions:
		return nil, m.errorf(0, "%v", limit.TooManyEntries(MaxTransitions))
	case m.Layers > maxActions:
		return nil, m.errorf(0, "there are %d actions and the limit is %d; leave out those that no policy takes",
			m.Layers, maxActions)
	}
	hasNoOrder := m.isList() || m.isMapOfMaps()
	if labels, places := sortLabels(o.N, o.States); hasNoOrder && cell.CountsUp(labels) {
		renumber := func(state int) int { return places[state] }
		o.States = labels
		o.Rows, o.Columns = each.Map(o.Rows, renumber), each.Map(o.Columns, renumber)
	}
	o.Actions, o.Layers = sortLabels(max(1, m.Layers), m.LayerLabels)
	noteCase(m, newNames("state", o.N, o.States))
	noteCase(m, newNames("action", m.Layers, o.Actions))
	return o, nil
}

// matchColumns finds each column's state by its label. It reports false if labels cannot do that.
func (o *order) matchColumns(m *Matrix) bool {
	if m.RowLabels == nil || m.ColLabels == nil {
		return false
	}
	rows := newNames("state", m.Rows, m.RowLabels)
	// A list, or a map by name, may lead only to terminal states.
	mayShareNone := m.isList() || m.Sparse && !isCounter(m.RowLabels)
	if !mayShareNone && !slices.ContainsFunc(m.ColLabels, rows.has) {
		return false
	}
	o.States = slices.Clone(m.RowLabels)
	for j, label := range m.ColLabels {
		state, ok := rows.Lookup(label)
		if !ok {
			state = len(o.States)
			o.States = append(o.States, label)
		}
		o.Columns[j] = state
	}
	o.N = len(o.States)
	return true
}

// pairByPosition takes each column for the state of the same row, and the labels that say more for the states'.
func (o *order) pairByPosition(m *Matrix) error {
	switch {
	case m.Rows == m.Cols:
	case m.Layers == m.Cols:
		return m.wrongShape("the actions come first, so save P.transpose(1, 0, 2)")
	case m.Layers == m.Rows:
		return m.wrongShape("the actions come first, so save P.transpose(2, 0, 1)")
	default:
		return m.wrongShape("a transition matrix is square, with a row and a column for each state")
	}
	o.ByPosition = m.RowLabels != nil && m.ColLabels != nil
	if o.ByPosition {
		m.notef(0, "the rows (%s) and columns (%s) share no label, so they are matched by position",
			cell.SomeOf(m.RowLabels), cell.SomeOf(m.ColLabels))
	}
	onlyColumnsName := o.ByPosition && cell.CountsUp(m.RowLabels) && !isCounter(m.ColLabels)
	if m.RowLabels == nil || onlyColumnsName {
		o.States = m.ColLabels
	}
	return nil
}

// sortLabels returns n labels in the order of their numbers, if all are numbers, and the new place of each.
func sortLabels(n int, labels []string) (sorted []string, places []int) {
	places = make([]int, n)
	for place, old := range newNames("", n, labels).byNumber(sequence(n)) {
		places[old] = place
		if labels != nil {
			sorted = append(sorted, labels[old])
		}
	}
	return sorted, places
}

// noteCase warns of the first label that differs from another only in case.
func noteCase(m *Matrix, names *Names) {
	for i, label := range names.Labels {
		other, found := names.Lookup(fold(label))
		isAlone := found && other == i
		if fold(label) != label && !isAlone {
			m.notef(0, "%s differs from another label only in case, and is taken for another %s",
				Excerpt(label), names.noun)
			return
		}
	}
}
