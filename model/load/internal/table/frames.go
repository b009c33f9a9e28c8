package table

import (
	"errors"
	"slices"
	"strings"

	"github.com/tdsde/tdsde/model/load/internal/cell"
	"github.com/tdsde/tdsde/model/load/internal/each"
	"github.com/tdsde/tdsde/model/load/internal/fault"
)

var errNested = errors.New("a list or a map stands where a number belongs; " +
	"a matrix is a list of rows, each a list of numbers")

// cell returns the tree as one cell.
func (t *Tree) cell() cell.Cell {
	if t.Shape != Leaf {
		return cell.Unusable(errNested)
	}
	return t.Cell
}

// label returns the tree as a label. That of a list is a tuple, as an index of several levels has.
func (t *Tree) label() string {
	if t.Shape == Leaf {
		return t.Cell.Label()
	}
	return tuple(t.labels())
}

// labels returns those of the items. It may be called on nil.
func (t *Tree) labels() []string {
	if t == nil {
		return nil
	}
	return each.Map(t.Items, (*Tree).label)
}

// tuple returns the label that has these levels.
func tuple(levels []string) string { return "(" + strings.Join(levels, ", ") + ")" }

// innerKeys returns the keys of a tree's items, in the order in which they first appear.
func (t *Tree) innerKeys() (keys []string) {
	seen := map[string]bool{}
	for _, item := range t.Items {
		for _, key := range item.Keys {
			if !seen[key] {
				seen[key] = true
				keys = append(keys, key)
			}
		}
	}
	return keys
}

// IsComplete reports whether a tree's items are alike, as the columns of a data frame are: lists
// of leaves of one length, or maps of leaves with the same keys.
func (t *Tree) IsComplete() bool {
	length := max(len(t.innerKeys()), len(t.Items[0].Items))
	return each.All(t.Items, func(item *Tree) bool { return item.Holds(Leaf) && len(item.Items) == length })
}

// Transposed returns a complete map with its inner level outermost.
func (t *Tree) Transposed() *Tree {
	first := t.Items[0]
	turned := &Tree{Shape: first.Shape, Line: t.Line, Keys: first.Keys}
	places := placesOf(first.Keys)
	for _, item := range first.Items {
		turned.Items = append(turned.Items, &Tree{Shape: Map, Line: item.Line, Keys: t.Keys})
	}
	for _, column := range t.Items {
		for i, item := range column.Items {
			if column.Shape == Map {
				i = places[column.Keys[i]]
			}
			turned.Items[i].Items = append(turned.Items[i].Items, item)
		}
	}
	return turned
}

func placesOf(keys []string) map[string]int {
	places := make(map[string]int, len(keys))
	for i, key := range keys {
		places[key] = i
	}
	return places
}

// ByRows returns the table that has a row for each of the tree's items, and its keys for an index. A
// row that is a map leaves out blanks or, under a key, zeros.
func (t *Tree) ByRows() *Table { return t.frame(t.Keys, t.innerKeys()) }

// frame returns the table of the items, given the labels of its rows and of its columns. Either may be nil.
func (t *Tree) frame(index, columns []string) *Table {
	table := &Table{Declared: true, Header: columns, Index: min(1, len(index))}
	labelCells := table.Index
	if index != nil && columns != nil {
		table.Header = append([]string{""}, columns...)
	}
	places, absent := placesOf(columns), cell.Cell{}
	if t.Shape == Map {
		absent = cell.Of(0)
	}
	table.Rows = func(visit Visit) error {
		cells := make([]cell.Cell, labelCells+max(1, len(columns), len(t.Items[0].Items)))
		values := cells[labelCells:]
		for i, row := range t.Items {
			if index != nil {
				cells[0] = cell.Parse(index[i], cell.Point)
			}
			if !row.spread(values, places, absent) {
				return fault.At(row.Line, "row %d has %d numbers and row 0 has %d; "+
					"give every row the same number, at least one", i, len(row.Items), len(values))
			}
			if err := visit(row.Line, cells); err != nil {
				return err
			}
		}
		return nil
	}
	return table
}

// spread fills the cells of a row, and reports whether it has as many.
func (t *Tree) spread(cells []cell.Cell, places map[string]int, absent cell.Cell) bool {
	switch {
	case t.Shape == Map:
		for j := range cells {
			cells[j] = absent
		}
		for j, item := range t.Items {
			cells[places[t.Keys[j]]] = item.cell()
		}
	case t.Shape == Leaf && len(cells) == 1:
		cells[0] = t.Cell
	case len(t.Items) != len(cells):
		return false
	default:
		for j, item := range t.Items {
			cells[j] = item.cell()
		}
	}
	return true
}

// Pandas returns the table of a frame or a series that pandas saved with orient="split" or "table", or nil.
func (t *Tree) Pandas() *Table {
	data := t.Get("data")
	if data == nil || data.Shape != List || len(data.Items) == 0 {
		return nil
	}
	if schema := t.Get("schema"); schema.Get("fields").Holds(Map) && data.Holds(Map) {
		key := schema.Get("primaryKey").labels()
		columns := slices.DeleteFunc(data.innerKeys(), func(name string) bool { return slices.Contains(key, name) })
		table := data.frame(nil, slices.Concat(key, columns))
		table.Index = len(key)
		return table
	}
	isOther := func(key string) bool { return !slices.Contains([]string{"data", "index", "columns", "name"}, key) }
	index := t.Get("index").labels()
	droppedIndex := index == nil && len(t.Keys) > 1
	indexFits := droppedIndex || len(index) == len(data.Items)
	if !indexFits || slices.ContainsFunc(t.Keys, isOther) {
		return nil
	}
	return data.frame(index, t.Get("columns").labels())
}

// Flattened returns the table that has a row for each leaf of nested maps: its keys, and then its value.
func (t *Tree) Flattened(header []string) *Table {
	var walk func(t *Tree, cells []cell.Cell, visit Visit) error
	walk = func(t *Tree, cells []cell.Cell, visit Visit) error {
		isLast := len(cells) == len(header)-1
		if isLast && t.Shape == Leaf {
			return visit(t.Line, append(cells, t.Cell))
		}
		if isLast || t.Shape != Map {
			return fault.At(t.Line, "under the key %s the maps do not end in numbers, two or three levels down; "+
				"write {from: {to: number}}, or save a Gymnasium model with its initial_state_distrib",
				cell.Excerpt(cells[0].Text))
		}
		for i, item := range t.Items {
			if err := walk(item, append(cells, cell.Parse(t.Keys[i], cell.Point)), visit); err != nil {
				return err
			}
		}
		return nil
	}
	return &Table{Declared: true, Header: header, Rows: func(visit Visit) error { return walk(t, nil, visit) }}
}

// WithOneIndex returns the table with the levels of its index joined into tuples.
func (t *Table) WithOneIndex() *Table {
	joined, last := *t, t.Index-1
	joined.Index = 1
	joined.Header = append([]string{tuple(t.Header[:t.Index])}, t.Header[t.Index:]...)
	joined.Rows = func(visit Visit) error {
		return t.Rows(func(line int, cells []cell.Cell) error {
			levels := cells[:t.Index]
			for _, level := range levels {
				if err := level.LabelFault(); err != nil {
					return fault.At(line, "%v", err)
				}
			}
			cells[last] = cell.Cell{Kind: cell.Word, Text: tuple(each.Map(levels, cell.Cell.Label))}
			return visit(line, cells[last:])
		})
	}
	return &joined
}
