// Package problem reads the keys that make a [model.System]: those under problem, the algorithm and how it is run,
// and where it starts.
//
// Begin with [Reader.Solve], which reads the problem (problem.go), the method (method.go) and the start (start.go).
// Every matrix comes in through readMatrix, in matrix.go, and is interpreted by package load.
package problem

import (
	"errors"
	"slices"
	"sync"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/load"
	"github.com/tdsde/tdsde/runner/experiment/internal/document"
)

type node = document.Node

// A Reader reads the problems of one experiment, and each of their files once.
type Reader struct {
	files map[string]*document.File // by path
}

// NewReader returns one that has read nothing.
func NewReader() *Reader { return &Reader{files: map[string]*document.File{}} }

// Solved is a system, with what its variants would otherwise each work out.
type Solved struct {
	System   *model.System
	Implied  map[string]string // the defaults that were taken, as YAML by key
	Inputs   []Input
	Warnings []string
	// Identity returns a short value for each key that makes the system what it is.
	Identity func() map[string]string
}

// Solve reads the problem, the method and the starting point from the tree of one variant.
func (r *Reader) Solve(root *node) (*Solved, error) {
	n := root.Get("problem")
	if n == nil {
		return nil, root.Errorf("there is no problem; add one, such as problem: {preset: boyan}, " +
			"or run tdsde init for a file to start from")
	}
	if n.IsScalar() {
		n = n.Expanded("problem")
	}
	b := &builder{Reader: r, n: n, implied: map[string]string{}}
	if err := b.build(); err != nil {
		return nil, err
	}
	method, err := ReadMethod(root)
	if err != nil {
		return nil, err
	}
	setup := method.Setup
	if setup.Start, err = b.readStart(root); err != nil {
		return nil, err
	}
	dimension, err := b.dimension(setup.Start)
	if err != nil {
		return nil, err
	}
	if err := b.checkSize(dimension); err != nil {
		return nil, err
	}
	if err := b.readInitial(root.Get("initial"), dimension, &setup); err != nil {
		return nil, err
	}
	problem := b.problem // a copy, so that the builder's inputs can be freed
	system, err := model.NewSystem(&problem, method.algorithmFor(&problem), setup)
	if errors.Is(err, model.ErrNoEnd) {
		return nil, n.Locate("discount").Wrap(err)
	}
	if misfit, ok := errors.AsType[*model.SetupError](err); ok {
		return nil, root.Get(misfit.Key).Or(n).Wrap(err)
	}
	if err != nil {
		return nil, n.Wrap(err)
	}
	identity := sync.OnceValue(func() map[string]string { return identify(system, setup) })
	return &Solved{System: system, Implied: b.implied, Inputs: b.inputs, Warnings: b.warnings, Identity: identity}, nil
}

// checkSize refuses a problem that is within each limit on its own, and would still take many minutes to solve.
func (b *builder) checkSize(features int) error {
	const (
		maxStatesSquaredByFeatures = 4e9
		maxTransitionsByFeatures   = 1e8
	)
	states, transitions := float64(b.problem.States), float64(len(b.problem.Outcomes))
	most := int(min(maxStatesSquaredByFeatures/(states*states), maxTransitionsByFeatures/transitions))
	if features <= most {
		return nil
	}
	return b.n.Locate("features").Errorf("with %.0f states and %.0f transitions the limit is %d features, "+
		"and there are %d; use fewer, such as features: {kind: aggregate, groups: %[3]d}",
		states, transitions, most, features)
}

// closedClasses returns those that the error of Problem.Recurrent names, or nil.
func closedClasses(err error) [][]int {
	if several, ok := errors.AsType[*model.ClosedClassesError](err); ok {
		return several.Classes
	}
	return nil
}

// dimension returns the number of features, once the chain is known to have one
// closed class that is worth learning.
func (b *builder) dimension(start []float64) (int, error) {
	recurrent, err := b.problem.Recurrent(start)
	classes := closedClasses(err)
	if err == nil {
		classes = [][]int{recurrent}
	}
	learnable := func(class []int) bool { return len(class) > 1 || !b.env.Absorbing(class[0]) }
	alwaysAbsorbed := len(classes) > 0 && !slices.ContainsFunc(classes, learnable)
	isFromGo := b.env.Outcomes == nil
	switch {
	case alwaysAbsorbed && b.problem.States > 1 && !isFromGo:
		return 0, b.absorbed(slices.Concat(classes...))
	case err != nil:
		return 0, b.n.Locate("transitions").Wrap(err)
	case b.problem.Recursion != nil:
		return b.problem.Recursion.B.RawMatrix().Cols, nil
	case b.problem.Features != nil:
		return b.problem.Features.RawMatrix().Cols, nil
	case len(recurrent) > load.MaxFeatures:
		return 0, b.n.Errorf("tabular features for %d states are more than the limit of %d; "+
			"set features, such as {kind: aggregate, groups: 100}", len(recurrent), load.MaxFeatures)
	}
	return len(recurrent), nil
}
