package load

import (
	"slices"

	"github.com/tdsde/tdsde/model/load/internal/cell"
)

// An order numbers the states and actions of a transition matrix.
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
		if err := checkSquare(m); err != nil {
			return nil, err
		}
		if m.RowLabels == nil || m.ColLabels != nil && cell.IsRun(m.RowLabels) && !isCounter(m.ColLabels) {
			o.States = m.ColLabels
		}
		if o.ByPosition = m.RowLabels != nil && m.ColLabels != nil; o.ByPosition {
			m.notef(0, "the rows (%s) and columns (%s) share no label, so they are matched by position",
				someOf(m.RowLabels), someOf(m.ColLabels))
		}
	}
	switch {
	case o.N > MaxStates:
		return nil, m.tooLarge()
	case len(m.Entries) > MaxTransitions:
		return nil, m.tooManyEntries(MaxTransitions)
	case m.Layers > MaxActions:
		return nil, m.errorf(0, "there are %d actions and the limit is %d; leave out those that no policy takes",
			m.Layers, MaxActions)
	}
	if labels, places := byNumber(o.N, o.States); (m.isList() || m.isMapOfMaps()) && cell.IsRun(labels) {
		o.States = labels
		for _, states := range [][]int{o.Rows, o.Columns} {
			for i, old := range states {
				states[i] = places[old]
			}
		}
	}
	o.Actions, o.Layers = byNumber(max(1, m.Layers), m.LayerLabels)
	noteCase(m, newNames("state", o.N, o.States))
	noteCase(m, newNames("action", m.Layers, o.Actions))
	return o, nil
}

// matchColumns finds each column's state by its label. It reports false if labels cannot do that.
func (o *order) matchColumns(m *Matrix) bool {
	if m.RowLabels == nil || m.ColLabels == nil {
		return false
	}
	rows, labels, columns := NewStates(m.Rows, m.RowLabels), slices.Clone(m.RowLabels), make([]int, m.Cols)
	for j, label := range m.ColLabels {
		state, ok := rows.Lookup(label)
		if !ok {
			state, labels = len(labels), append(labels, label)
		}
		columns[j] = state
	}
	if sharesNone := len(labels) == m.Rows+m.Cols; sharesNone && !m.isList() && (!m.Sparse || isCounter(m.RowLabels)) {
		return false
	}
	o.N, o.States, o.Columns = len(labels), labels, columns
	return true
}

func checkSquare(m *Matrix) error {
	switch {
	case m.Rows == m.Cols:
		return nil
	case m.Layers == m.Cols:
		return m.wrongShape("the actions come first, so save P.transpose(1, 0, 2)")
	case m.Layers == m.Rows:
		return m.wrongShape("the actions come first, so save P.transpose(2, 0, 1)")
	}
	return m.wrongShape("a transition matrix is square, with a row and a column for each state")
}

// byNumber returns n labels in the order of their numbers, if all are numbers, and the new place of each.
func byNumber(n int, labels []string) (sorted []string, places []int) {
	places = make([]int, n)
	for place, old := range newNames("", n, labels).inLine(sequence(n)) {
		places[old] = place
		if labels != nil {
			sorted = append(sorted, labels[old])
		}
	}
	return sorted, places
}

func noteCase(m *Matrix, names *Names) {
	for i, label := range names.Labels {
		if other, ok := names.Lookup(fold(label)); fold(label) != label && (!ok || other != i) {
			m.notef(0, "%s differs from another label only in case, and is taken for another %s",
				Excerpt(label), names.noun)
			return
		}
	}
}
