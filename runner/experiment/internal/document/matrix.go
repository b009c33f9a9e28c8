package document

import (
	"regexp"
	"slices"

	"github.com/tdsde/tdsde/model/load"
)

var fileExtension = regexp.MustCompile(`\.[a-zA-Z]{2,}(:.+)?$`)

// IsStack reports whether n lists the layers of an array, of which some may be files.
func (n *Node) IsStack() bool {
	if !n.IsList() || len(n.Items) == 0 {
		return false
	}
	first := n.Items[0]
	if first.IsList() {
		return len(first.Items) > 0 && first.Items[0].IsList()
	}
	isNoAction := first.IsMap() || first.IsPasted() || fileExtension.MatchString(first.Text)
	return isNoAction && first.NamedFile() != nil
}

// Tree returns a matrix for package load. It respells its numbers, unless they may be labels, and has the maps whose
// order counts written in that order. Depth is 0 where n is the whole matrix.
func (n *Node) Tree(depth int) *load.Tree {
	switch {
	case n.IsNull():
		return load.NewLeaf(n.Line, "")
	case n.IsScalar():
		return load.NewLeaf(n.Line, n.Text)
	}
	mayBeLabels := n.IsMap() && depth > 0
	items := make([]*load.Tree, len(n.Items))
	for i, item := range n.Items {
		if item.IsScalar() && !mayBeLabels {
			if x, err := item.Number(); err == nil { // a fault is reported if the cell is used
				items[i] = load.NewNumber(item.Line, x, item.Text)
				continue
			}
		}
		items[i] = item.Tree(depth + 1)
	}
	if n.IsList() {
		return load.NewList(n.Line, items)
	}
	n.ordered = n.ordered || slices.ContainsFunc(n.Items, (*Node).IsCollection)
	for _, item := range n.Items {
		item.ordered = item.IsMap()
	}
	return load.NewMap(n.Line, n.Keys, items)
}

// Keep makes the resolved experiment give the matrix m again, which was read from what was typed as n.
func (n *Node) Keep(m *load.Matrix) error {
	const inlineCells = 400 // of the largest matrix that is spelled out
	if !n.IsList() || m.List != nil {
		return nil
	}
	if m.Layers == 0 && m.Rows*m.Cols > inlineCells {
		m.Origin.Digest = n.HashName()
		return n.Store(m)
	}
	for _, item := range n.Items { // the keys of its maps are columns, whose order counts
		item.ordered = item.IsMap() && item.NamedFile() == nil
	}
	return nil
}
