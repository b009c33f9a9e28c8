package experiment

import (
	"slices"

	"github.com/tdsde/tdsde/model/load"
)

// byLabel reads a map from states to numbers as a column, with 0 for those left out.
func (b *builder) byLabel(n *node) (*load.Matrix, error) {
	if b.process == nil {
		return nil, n.expectedNumbers()
	}
	states, m := b.process.States, n.newMatrix()
	m.Lines, m.Rows, m.Cols, m.RowLabels = []int{n.line}, states.N, 1, states.Labels
	seen := make([]bool, states.N)
	for i, item := range n.items {
		state, err := states.Find(n.keys[i])
		if err != nil {
			return nil, n.errorf("%w", err)
		}
		if seen[state] {
			return nil, item.errorf("state %s is given twice; keep one", states.Name(state))
		}
		value, err := item.number()
		if err != nil {
			return nil, err
		}
		m.Add(state, 0, value)
		seen[state] = true
	}
	return m, nil
}

// cell returns a value as a table's cell would hold it, where null is a blank.
func (n *node) cell() string {
	switch n.kind {
	case null:
		return ""
	case scalar:
		return n.text
	}
	return n.describe()
}

// flatten appends a record for each value in a nest of maps: its keys, and then the value.
func (n *node) flatten(keys []string, records []load.Record) []load.Record {
	if n.kind != mapping {
		return append(records, load.Record{Line: n.line, Cells: append(slices.Clip(keys), n.cell())})
	}
	n.ordered = true
	for i, item := range n.items {
		records = item.flatten(append(slices.Clip(keys), n.keys[i]), records)
	}
	return records
}

// mapOfMaps reads numbers by state and then by next state, action or feature; or by state, action and next state.
func (b *builder) mapOfMaps(n *node, expect load.Expect) (*load.Matrix, error) {
	records := n.flatten(nil, nil)
	var innerKeys []string
	for _, r := range records {
		levels := len(r.Cells) - 1
		if len(r.Cells) != len(records[0].Cells) || levels > 3 || r.Cells[levels] == (&node{kind: list}).describe() {
			return nil, n.errorf("under the key %s the maps do not end in numbers, two or three levels down; write {from: {to: number}}, "+
				"or save a Gymnasium model with its initial_state_distrib", load.Excerpt(r.Cells[0]))
		}
		innerKeys = append(innerKeys, r.Cells[1])
	}
	header := []string{"from", "to", expect.Column()}
	switch {
	case len(records) == 0:
		return nil, n.expectedNumbers()
	case expect.Column() == "":
		return n.labelledRows()
	case len(records[0].Cells) > len(header):
		header = slices.Insert(header, 1, "action")
	case b.isPolicy(expect), b.process != nil && b.process.Actions != nil && b.process.Actions.HasAll(innerKeys):
		header[1] = "action"
	}
	m := n.newMatrix()
	m.Unordered = true
	return m, m.Fill(header, records, expect)
}

// labelledRows reads a map from each state to its features by name, with 0 for those left out.
func (n *node) labelledRows() (*load.Matrix, error) {
	m, columns := n.newMatrix(), map[string]int{}
	m.Rows, m.RowLabels = len(n.items), load.Labels(n.keys)
	for i, row := range n.items {
		m.Lines = append(m.Lines, row.line)
		for j, name := range row.keys {
			if _, known := columns[name]; !known {
				columns[name], m.ColLabels = len(m.ColLabels), append(m.ColLabels, name)
			}
			value, err := row.items[j].entry()
			if err != nil {
				return nil, err
			}
			m.Add(i, columns[name], value)
		}
	}
	m.Cols = len(m.ColLabels)
	return m, m.CheckSize()
}

// records reads a list of transitions in which each is a map, like {from: a, to: b, probability: 1}.
func (n *node) records(expect load.Expect) (*load.Matrix, error) {
	var header []string
	for _, item := range n.items {
		for _, key := range item.keys {
			if !slices.Contains(header, key) {
				header = append(header, key)
			}
		}
		if item.kind != mapping || len(header) > mostColumns {
			return nil, item.errorf("expected a transition like {from: a, to: b, probability: 1}, as the first in this list is")
		}
	}
	records := make([]load.Record, len(n.items))
	for i, item := range n.items {
		records[i] = load.Record{Line: item.line, Cells: make([]string, len(header))}
		for j, key := range item.keys {
			records[i].Cells[slices.Index(header, key)] = item.items[j].cell()
		}
	}
	m := n.newMatrix()
	return m, m.Fill(header, records, expect)
}

// mostColumns is how many different keys the maps in a list of transitions may have.
const mostColumns = 32
