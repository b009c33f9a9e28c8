package load

import (
	"fmt"
	"slices"

	"github.com/tdsde/tdsde/model/load/internal/cell"
	"github.com/tdsde/tdsde/model/load/internal/each"
	"github.com/tdsde/tdsde/model/load/internal/fault"
	"github.com/tdsde/tdsde/model/load/internal/table"
)

// A Tree is nested lists and maps, as JSON and YAML have them.
type Tree = table.Tree

// NewLeaf returns the tree of one number or word, or of a blank.
func NewLeaf(line int, text string) *Tree {
	return &Tree{Line: line, Cell: cell.Parse(text, cell.Unknown)}
}

// NewNumber returns the tree of a number that has been read already. Its text serves if it is a label.
func NewNumber(line int, x float64, text string) *Tree {
	return &Tree{Line: line, Cell: cell.Cell{Kind: cell.Numeric, Number: x, Text: text}}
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

// byRowsOrColumns reads a tree by rows and, if it may be a data frame that a program saved by columns, so too.
func (f *File) byRowsOrColumns(expect Expect) (ways []interpretation, doubt string) {
	read := func(t *Tree, outer Outer) {
		way := f.interpret(func(m *Matrix) error { return m.readTree(t, outer, expect) })
		if !f.IsNoFrame && !expect.want.Square {
			way.m.dropPandasName()
		}
		ways = append(ways, way)
	}
	t := f.Tree
	hasTwoLevels := t.Shape == table.Map && (t.Holds(table.Map) || t.Holds(table.List))
	mayBeFrame := hasTwoLevels && t.IsComplete() && t.Pandas() == nil
	if f.Outer != OuterColumns || !mayBeFrame {
		read(t, OuterRows)
	}
	if f.Outer != OuterRows && mayBeFrame && !f.IsNoFrame {
		read(t.Transposed(), OuterColumns)
	}
	if len(ways) == 2 {
		ways[1].m.notef(0, "its outermost keys were taken for columns, since they do not fit as rows; "+
			"outer: columns says so")
	}
	return ways, fmt.Sprintf(`its outermost keys may be rows, as with to_json(orient="index"), `+
		"or columns, as with to_json(); write {file: %s, outer: rows}, or outer: columns", f.Name)
}

// dropPandasName removes the label 0 from a map's only column. It is what pandas calls one that has no name.
func (m *Matrix) dropPandasName() {
	if m.Outer == "" || m.isList() || !slices.Equal(m.ColLabels, []string{"0"}) {
		return
	}
	m.ColLabels = nil
	if m.Sparse {
		m.notef(0, "its one inner key, 0, was taken for a frame's column; if that is a state or an action, give a list")
	}
}

// readTree reads a tree as a table, or as a table for each layer. Outer is what its outermost keys were, before any
// transposing.
func (m *Matrix) readTree(t *Tree, outer Outer, expect Expect) error {
	if t.Shape == table.Leaf {
		t = NewList(t.Line, []*Tree{t})
	}
	switch frame := t.Pandas(); {
	case frame != nil:
		return m.readTable(frame, expect)
	case len(t.Items) == 0:
		return fault.At(t.Line, "expected numbers or the name of a file; "+
			"write [[0.9, 0.1], [0.2, 0.8]] for a matrix")
	case t.Shape == table.Map:
		m.Outer = outer
		return m.readMap(t, expect)
	case outer == OuterColumns:
		m.Outer = outer
	case t.Items[0].Holds(table.List):
		return m.stack(len(t.Items), func(i int) (*Matrix, error) {
			layer := &Matrix{Name: m.Name, place: m.place}
			return layer, layer.readTree(t.Items[i], OuterRows, expect)
		})
	}
	return m.readTable(t.ByRows(), expect)
}

// readMap reads numbers by state; by state and then by next state, action or feature; or by state, action and next
// state.
func (m *Matrix) readMap(t *Tree, expect Expect) error {
	isRow := func(item *Tree) bool { return item.Shape == table.List && item.Holds(table.Leaf) }
	holdsNumbers, holdsMaps := t.Holds(table.Leaf), t.Holds(table.Map)
	holdsRows := each.All(t.Items, isRow)
	isFile := m.place.key == ""
	mayBeList := expect.column != ""
	switch {
	case holdsNumbers && expect.want.Square:
		return fault.At(t.Line, "expected numbers by state and next state; write {from: {to: probability}}")
	case holdsNumbers, holdsRows:
		m.Sparse = holdsNumbers && !expect.isPolicy
	case !holdsMaps && isFile:
		return fault.At(0, "it holds %s, which are not the rows of one table; name the one to read, as in %s:%s",
			cell.SomeOf(t.Keys), m.Name, t.Keys[len(t.Keys)-1])
	case !holdsMaps, mayBeList && !t.IsComplete(): // each number is then a line of a list
		header := []string{"from", "to", expect.column}
		if slices.ContainsFunc(t.Items, func(item *Tree) bool { return item.Holds(table.Map) }) {
			header = slices.Insert(header, 1, "action")
		}
		m.Sparse = true
		return m.readTable(t.Flattened(header), expect)
	default:
		m.Sparse = m.Outer == OuterRows && mayBeList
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
