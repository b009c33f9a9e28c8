package load

import (
	"fmt"
	"slices"

	"github.com/tdsde/tdsde/model/load/internal/cell"
	"github.com/tdsde/tdsde/model/load/internal/table"
)

// A Tree is nested lists and maps, as JSON and YAML have them.
type Tree = table.Tree

// NewLeaf returns the tree of one number or word, or of a blank.
func NewLeaf(line int, text string) *Tree {
	return &Tree{Line: line, Cell: cell.Parse(text, cell.Unknown)}
}

// NewList returns the tree of a list.
func NewList(line int, items []*Tree) *Tree {
	return &Tree{Shape: table.List, Line: line, Items: items}
}

// NewMap returns the tree of a map.
func NewMap(line int, keys []string, items []*Tree) *Tree {
	return &Tree{Shape: table.Map, Line: line, Keys: keys, Items: items}
}

// Outer says what the outermost keys of a map are.
type Outer string

// What outermost keys may be.
const (
	OuterRows    Outer = "rows"
	OuterColumns Outer = "columns"
)

// Typed returns the source of what was typed under a key of the experiment at path. Its outermost keys are rows.
func Typed(path, key string, t *Tree) *File {
	return &File{Name: key, Tree: t, IsNoFrame: true, place: place{path, key, t.Line}, format: "text"}
}

// Stacked returns the source of an array whose layers were listed under a key of the experiment at path.
func Stacked(path, key string, line int, layers []*Matrix) *File {
	f := &File{Name: key, place: place{path, key, line}, format: "text"}
	f.read = func(m *Matrix, _ Expect) error {
		for _, layer := range layers {
			if err := m.stack(layer); err != nil {
				return err
			}
		}
		return nil
	}
	return f
}

// treeReadings returns a tree by rows and, if it may be a data frame that a program saved by columns, so too.
func (f *File) treeReadings(expect Expect) (readings []reading, doubt string) {
	t := f.Tree
	read := func(t *Tree, outer Outer) reading {
		r := f.attempt(expect, func(m *Matrix, expect Expect) error { return m.readTree(t, outer, expect) })
		// pandas calls 0 a column that has no name, so that is no state.
		isUnnamed := r.m.Outer != "" && slices.Equal(r.m.ColLabels, []string{"0"}) && !r.m.isList()
		if isUnnamed && !f.IsNoFrame && !expect.table.Square {
			if r.m.ColLabels = nil; r.m.Sparse {
				r.m.notef(0, "its one inner key, 0, was taken for a frame's column; "+
					"if that is a state or an action, give a list")
			}
		}
		return r
	}
	hasTwoLevels := t.Shape == table.Map && (t.Holds(table.Map) || t.Holds(table.List))
	isFrame := hasTwoLevels && t.IsComplete() && t.Pandas() == nil
	if f.Outer != OuterColumns || !isFrame {
		readings = append(readings, read(t, OuterRows))
	}
	if f.Outer != OuterRows && isFrame && !f.IsNoFrame {
		readings = append(readings, read(t.Transposed(), OuterColumns))
	}
	if len(readings) == 2 {
		readings[1].m.notef(0, "its outermost keys were taken for columns, since they do not fit as rows; "+
			"outer: columns says so")
	}
	return readings, fmt.Sprintf(`its outermost keys may be rows, as with to_json(orient="index"), `+
		"or columns, as with to_json(); write {file: %s, outer: rows}, or outer: columns", f.Name)
}

func (m *Matrix) readTree(t *Tree, outer Outer, expect Expect) error {
	if t.Shape == table.Leaf {
		t = NewList(t.Line, []*Tree{t})
	}
	switch frame := t.Pandas(); {
	case frame != nil:
		return m.readTable(frame, expect)
	case len(t.Items) == 0:
		return table.Faultf(t.Line, "expected numbers or the name of a file; "+
			"write [[0.9, 0.1], [0.2, 0.8]] for a matrix")
	case t.Shape == table.Map:
		m.Outer = outer
		return m.readMap(t, expect)
	case outer == OuterColumns:
		m.Outer = outer
	case t.Items[0].Holds(table.List):
		return m.readLayers(t, expect)
	}
	return m.readTable(t.ByRows(), expect)
}

func (m *Matrix) readLayers(t *Tree, expect Expect) error {
	for _, item := range t.Items {
		layer := &Matrix{Name: m.Name, place: m.place}
		if err := layer.readTree(item, OuterRows, expect); err != nil {
			return err
		}
		if err := m.stack(layer); err != nil {
			return err
		}
	}
	return nil
}

// readMap reads numbers by state; by state and then by next state, action or feature; or by state, action and next
// state.
func (m *Matrix) readMap(t *Tree, expect Expect) error {
	isNested := func(row *Tree) bool { return !row.Holds(table.Leaf) }
	holdsRows := t.Holds(table.List) && !slices.ContainsFunc(t.Items, isNested)
	switch {
	case t.Holds(table.Leaf) && expect.table.Square:
		return table.Faultf(t.Line, "expected numbers by state and next state; write {from: {to: probability}}")
	case !t.Holds(table.Leaf) && !t.Holds(table.Map) && !holdsRows && m.place.key == "":
		return table.Faultf(0, "it holds %s, which are not the rows of one table; name the one to read, as in %s:%s",
			someOf(t.Keys), m.Name, t.Keys[len(t.Keys)-1])
	case t.Holds(table.Leaf) || holdsRows:
		m.Sparse = t.Holds(table.Leaf) && !expect.isPolicy
	case !t.Holds(table.Map) || expect.column != "" && !t.IsComplete():
		header := []string{"from", "to", expect.column}
		if slices.ContainsFunc(t.Items, func(item *Tree) bool { return item.Holds(table.Map) }) {
			header = slices.Insert(header, 1, "action")
		}
		m.Sparse = true
		return m.readTable(t.Flattened(header), expect)
	default:
		m.Sparse = m.Outer == OuterRows && expect.column != ""
	}
	if err := m.readTable(t.ByRows(), expect); err != nil {
		return err
	}
	rows, columns := "the outer keys", "the inner keys"
	if m.Outer == OuterColumns {
		rows, columns = columns, rows
	}
	if m.RowLabelsFrom == "the index" {
		m.RowLabelsFrom = rows
	}
	m.ColLabelsFrom = columns
	return nil
}
