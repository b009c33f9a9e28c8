package model

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tdsde/tdsde/model/internal/markov"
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
	return fmt.Sprintf("the chain can end up in %d closed classes of states, %s; "+
		"set start to a state that leads to only one", len(e.Classes), strings.Join(lists, " and "))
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
	forward, backward := make(markov.Graph, p.States), make(markov.Graph, p.States)
	for _, o := range p.Outcomes {
		if o.Probability > 0 {
			forward.Link(o.From, o.To)
			backward.Link(o.To, o.From)
		}
	}
	classes := markov.ClosedClasses(forward, backward)
	if start != nil {
		marked := make([]bool, p.States)
		visited = forward.Reach(marked, support(start)...)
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
