package model

import (
	"fmt"
	"slices"
	"strings"
)

// ClosedClassesError reports a chain that may end up in several closed classes,
// each with a fixed point of its own.
type ClosedClassesError struct {
	Classes [][]int
	problem *Problem
}

func (e *ClosedClassesError) Error() string {
	const shown = 8
	var lists []string
	for _, class := range e.Classes[:min(shown, len(e.Classes))] {
		var names []string
		for _, s := range class[:min(shown, len(class))] {
			names = append(names, e.problem.StateName(s))
		}
		if len(class) > shown {
			names = append(names, "…")
		}
		lists = append(lists, "{"+strings.Join(names, ", ")+"}")
	}
	if len(e.Classes) > shown {
		lists = append(lists, "…")
	}
	return fmt.Sprintf("the chain can end up in %d closed classes of states, %s; set start to a state that leads to only one",
		len(e.Classes), strings.Join(lists, " and "))
}

// graph lists each state's neighbours.
type graph [][]int32

func (g graph) link(from, to int) { g[from] = append(g[from], int32(to)) }

// reach marks and returns, breadth first, the unmarked states that the roots lead to.
func (g graph) reach(marked []bool, roots ...int) []int {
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

// closedClasses returns the closed classes in order, leaving out terminal states.
//
// A backward search from each state not yet found has one root in every closed
// class. Any other root leads to such a class, whose root comes later.
func closedClasses(forward, backward graph) [][]int {
	n := len(forward)
	var roots []int
	marked := make([]bool, n)
	for s := range n {
		if len(forward[s]) > 0 && len(backward.reach(marked, s)) > 0 {
			roots = append(roots, s)
		}
	}
	clear(marked)
	var classes [][]int
	inClass := make([]bool, n)
	for _, root := range slices.Backward(roots) {
		if len(backward.reach(marked, root)) > 0 {
			class := forward.reach(inClass, root)
			slices.Sort(class)
			classes = append(classes, class)
		}
	}
	slices.Reverse(classes)
	return classes
}

// Recurrent returns, in order, the closed class in which the chain ends up when
// its first state has the law start. Nil stands for the stationary law.
func (p *Problem) Recurrent(start []float64) ([]int, error) {
	recurrent, _, err := p.classify(start)
	return recurrent, err
}

// classify returns the recurrent states and all that can be visited, in order.
func (p *Problem) classify(start []float64) (recurrent, visited []int, err error) {
	if err := p.validate(start); err != nil {
		return nil, nil, err
	}
	forward, backward := make(graph, p.States), make(graph, p.States)
	for _, o := range p.Outcomes {
		if o.Probability > 0 {
			forward.link(o.From, o.To)
			backward.link(o.To, o.From)
		}
	}
	classes := closedClasses(forward, backward)
	if start != nil {
		marked := make([]bool, p.States)
		visited = forward.reach(marked, support(start)...)
		slices.Sort(visited)
		classes = slices.DeleteFunc(classes, func(class []int) bool { return !marked[class[0]] })
	}
	if len(classes) > 1 {
		return nil, nil, &ClosedClassesError{Classes: classes, problem: p}
	}
	if start == nil {
		visited = classes[0]
	}
	return classes[0], visited, nil
}

func support(law []float64) []int {
	var states []int
	for s, p := range law {
		if p > 0 {
			states = append(states, s)
		}
	}
	return states
}

// period returns the greatest common divisor of an irreducible chain's cycle lengths.
func period(states int, transitions []Transition) int {
	forward := make(graph, states)
	for _, t := range transitions {
		forward.link(t.From, t.To)
	}
	level := make([]int, states) // 1 + the distance from state 0
	level[0] = 1
	divisor := 0
	for _, s := range forward.reach(make([]bool, states), 0) {
		for _, to := range forward[s] {
			if level[to] == 0 {
				level[to] = level[s] + 1
			}
			for slack := level[s] + 1 - level[to]; slack != 0; {
				divisor, slack = slack, divisor%slack
			}
		}
	}
	return divisor
}
