package markov

import "slices"

// A Graph lists each state's neighbours.
type Graph [][]int32

// Link adds an edge.
func (g Graph) Link(from, to int) { g[from] = append(g[from], int32(to)) }

// Reach marks and returns, breadth first, the unmarked states that the roots lead to.
func (g Graph) Reach(marked []bool, roots ...int) []int {
	var found []int
	visit := func(s int) {
		if !marked[s] {
			marked[s] = true
			found = append(found, s)
		}
	}
	for _, s := range roots {
		visit(s)
	}
	for i := 0; i < len(found); i++ {
		for _, to := range g[found[i]] {
			visit(int(to))
		}
	}
	return found
}

// ClosedClasses returns the closed classes of a graph in order, leaving out states with no edge.
// It is also given the graph with its edges reversed.
//
// A backward search from each state not yet found has one root in every closed
// class. Any other root leads to such a class, whose root comes later.
func ClosedClasses(forward, backward Graph) [][]int {
	n := len(forward)
	var roots []int
	marked := make([]bool, n)
	for s := range n {
		if len(forward[s]) > 0 && !marked[s] {
			backward.Reach(marked, s)
			roots = append(roots, s)
		}
	}
	clear(marked)
	var classes [][]int
	inClass := make([]bool, n)
	for _, root := range slices.Backward(roots) {
		if !marked[root] {
			backward.Reach(marked, root)
			class := forward.Reach(inClass, root)
			slices.Sort(class)
			classes = append(classes, class)
		}
	}
	slices.Reverse(classes)
	return classes
}

// period returns the greatest common divisor of an irreducible chain's cycle lengths. That is
// also the divisor of the amounts by which its transitions miss the next level of a breadth-first search.
func period(states int, transitions []Transition) int {
	forward := make(Graph, states)
	for _, t := range transitions {
		forward.Link(t.From, t.To)
	}
	level := make([]int, states) // 1 + the distance from state 0
	level[0] = 1
	divisor := 0
	for _, s := range forward.Reach(make([]bool, states), 0) {
		for _, to := range forward[s] {
			if level[to] == 0 {
				level[to] = level[s] + 1
			}
			divisor = gcd(divisor, level[s]+1-level[to])
		}
	}
	return divisor
}

func gcd(a, b int) int {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}
