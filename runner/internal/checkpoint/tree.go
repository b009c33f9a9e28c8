// Package checkpoint keeps the finished blocks of a run, in memory and in the checkpoint.
//
// Float addition is not associative, so blocks merge along a fixed binary tree over
// their index. Whatever order they finish in, on whichever machine, the total has
// the same bits, and n consecutive blocks take O(log n) space.
package checkpoint

import (
	"math"
	"slices"

	"github.com/tdsde/tdsde/runner/internal/sim"
)

// A Node is a complete subtree: the 2^Level blocks from First on. A short last
// block is a node of level 0 that never merges.
type Node struct {
	First, Level int
	Sums         *sim.Sums
}

func (n Node) end() int { return n.First + 1<<n.Level }

// A Tree holds finished blocks of BlockPaths paths each. It is a value: Add
// returns a new tree, so a copy can be saved while the work goes on.
type Tree struct {
	BlockPaths int
	Nodes      []Node // disjoint, in order
	// FirstStage, if it is not 0, is a power of two. The first FirstStage·2ᵏ paths
	// then stay apart from later ones, for every k, so that Before can return them.
	FirstStage int
}

// joinsStages reports whether a subtree has paths on both sides of a stage's end.
func (t Tree) joinsStages(first, paths int) bool {
	return t.FirstStage > 0 && first == 0 && paths > t.FirstStage
}

func (t Tree) complete(n Node) bool { return n.Sums.Paths == t.BlockPaths<<n.Level }

// Add returns the tree with the node in it. Subtrees are nested or disjoint, and
// of nested ones the one with more paths stays, so nothing counts twice.
func (t Tree) Add(added Node) Tree {
	overlaps := func(n Node) bool { return n.First < added.end() && added.First < n.end() }
	covers := func(n Node) bool { return overlaps(n) && n.Sums.Paths >= added.Sums.Paths }
	if slices.ContainsFunc(t.Nodes, covers) || t.joinsStages(added.First, added.Sums.Paths) {
		return t
	}
	t.Nodes = slices.DeleteFunc(slices.Clone(t.Nodes), overlaps)
	for t.complete(added) {
		sibling := added.First ^ 1<<added.Level
		i, found := t.find(sibling)
		if !found || t.Nodes[i].Level != added.Level || !t.complete(t.Nodes[i]) {
			break
		}
		left, right := t.Nodes[i], added
		if right.First < left.First {
			left, right = right, left
		}
		if t.joinsStages(left.First, 2*left.Sums.Paths) {
			break
		}
		added = Node{left.First, left.Level + 1, sim.Merge(left.Sums, right.Sums)}
		t.Nodes = slices.Delete(t.Nodes, i, i+1)
	}
	i, _ := t.find(added.First)
	t.Nodes = slices.Insert(t.Nodes, i, added)
	return t
}

func (t Tree) find(first int) (int, bool) {
	return slices.BinarySearchFunc(t.Nodes, first, func(n Node, first int) int { return n.First - first })
}

// PathsIn returns how many of the paths from first up to end are finished.
func (t Tree) PathsIn(first, end int) int {
	paths := 0
	for _, n := range t.Nodes {
		from := n.First * t.BlockPaths
		paths += max(0, min(end, from+n.Sums.Paths)-max(first, from))
	}
	return paths
}

// Paths returns how many paths are finished.
func (t Tree) Paths() int { return t.PathsIn(0, math.MaxInt) }

// Before returns the tree without the subtrees that have a path from end on.
func (t Tree) Before(end int) Tree {
	passesEnd := func(n Node) bool { return n.First*t.BlockPaths+n.Sums.Paths > end }
	t.Nodes = slices.DeleteFunc(slices.Clone(t.Nodes), passesEnd)
	return t
}

// Total returns the sums over all finished paths, or nil if there are none.
func (t Tree) Total() *sim.Sums {
	joined := Tree{BlockPaths: t.BlockPaths}
	for _, n := range t.Nodes {
		joined = joined.Add(n)
	}
	var total *sim.Sums
	for _, n := range slices.Backward(joined.Nodes) {
		if total == nil {
			total = n.Sums
		} else {
			total = sim.Merge(n.Sums, total)
		}
	}
	return total
}
