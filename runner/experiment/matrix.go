package experiment

import (
	"cmp"
	"regexp"
	"slices"

	"github.com/tdsde/tdsde/model/load"
)

// inlineCells is the largest matrix that the resolved experiment spells out.
const inlineCells = 400

var fileExtension = regexp.MustCompile(`\.[a-zA-Z]{2,}(:.+)?$`)

// An Input says how one of the experiment's matrices was read.
type Input struct {
	Key     string `json:"key"`
	File    string `json:"file"` // "" if it was typed or pasted
	Reading string `json:"reading"`
}

// readMatrix returns what use makes of the matrix that n holds or names, and keeps that as it was read.
func readMatrix[T any](b *builder, n *node, expect load.Expect, use func(*load.Matrix) (T, error)) (T, error) {
	result, m, err := readLayer(b, n, expect, use)
	if err == nil {
		b.warnings = append(b.warnings, m.Warnings()...)
		b.inputs = append(b.inputs, Input{Key: n.key, File: m.Origin.Title, Reading: m.Account()})
	}
	return result, err
}

// readLayer is readMatrix for one that may be a part of another, which then accounts for it.
func readLayer[T any](
	b *builder, n *node, expect load.Expect, use func(*load.Matrix) (T, error),
) (result T, m *load.Matrix, err error) {
	var file *load.File
	var origin load.Origin
	named := n.namedFile()
	switch {
	case named != nil:
		file, origin, err = b.file(named, n.get("outer"))
	case n.isStack():
		file, err = b.stack(n, expect)
	default:
		file = load.Typed(n.from.name, n.key, n.tree(0))
	}
	if err != nil {
		return result, nil, err
	}
	result, m, err = load.Use(file, expect, use)
	switch {
	case err != nil:
	case named != nil:
		m.Origin = cmp.Or(m.Origin, origin)
		err = named.store(m)
	case n.kind == list && !n.isStack() && m.List == nil && m.Layers == 0 && m.Rows*m.Cols > inlineCells:
		m.Origin.Digest = n.hashName()
		err = n.store(m)
	case n.kind == list && m.List == nil: // the keys of its maps are columns, whose order counts
		for _, item := range n.items {
			item.ordered = item.kind == mapping && item.namedFile() == nil
		}
	}
	return result, m, err
}

// namedFile returns the node that names or holds the file which n stands for, or nil.
func (n *node) namedFile() *node {
	file := n.get("file")
	isOther := func(key string) bool { return key != "file" && key != "outer" }
	switch {
	case n.isFile():
		return n
	case file != nil && file.isFile() && !slices.ContainsFunc(n.keys, isOther):
		return file
	}
	return nil
}

// isStack reports whether n lists the layers of an array, of which some may be files.
func (n *node) isStack() bool {
	isLayerFile := func(item *node) bool {
		isNoWord := item.kind == mapping || item.isPasted() || fileExtension.MatchString(item.text) // as an action is
		return item.namedFile() != nil && isNoWord
	}
	holdsRows := func(item *node) bool { return item.kind == list && len(item.items) > 0 && item.items[0].kind == list }
	return n.kind == list && len(n.items) > 0 && (holdsRows(n.items[0]) || isLayerFile(n.items[0]))
}

func (b *builder) stack(n *node, expect load.Expect) (_ *load.File, err error) {
	layers := make([]*load.Matrix, len(n.items))
	for i, item := range n.items {
		layers[i], _, err = readLayer(b, item, expect, func(m *load.Matrix) (*load.Matrix, error) { return m, nil })
		if err != nil {
			return nil, err
		}
	}
	return load.Stacked(n.from.name, n.key, n.line, layers), nil
}

// tree returns n, which lies at some depth in a matrix, for package load. Its numbers are respelled, unless they
// may be labels.
func (n *node) tree(depth int) *load.Tree {
	if n.kind == null {
		return load.NewLeaf(n.line, "")
	}
	if !n.isCollection() {
		return load.NewLeaf(n.line, n.text)
	}
	items := make([]*load.Tree, len(n.items))
	for i, item := range n.items {
		if item.kind == scalar && (n.kind == list || depth == 0) {
			_, _ = item.number() // a fault is reported if the cell is used
		}
		items[i] = item.tree(depth + 1)
	}
	if n.kind == list {
		return load.NewList(n.line, items)
	}
	n.ordered = n.ordered || slices.ContainsFunc(n.items, (*node).isCollection)
	for _, item := range n.items {
		item.ordered = item.kind == mapping
	}
	return load.NewMap(n.line, n.keys, items)
}

func (n *node) isCollection() bool { return n.kind == list || n.kind == mapping }
