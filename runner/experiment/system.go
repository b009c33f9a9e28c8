package experiment

import (
	"errors"
	"sync"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/algorithm"
)

// solved is a system, with what its variants would otherwise each work out.
type solved struct {
	system   *model.System
	implied  map[string]string
	warnings []string
	identity func() map[string]string

	stable      map[stability]bool
	coordinates map[float64]int // of the default tests, by horizon
}

// solve reads problem, start and initial.
func (r *reader) solve(root *node) (*solved, error) {
	n := root.get("problem")
	if n == nil {
		return nil, root.errorf("there is no problem; add one, such as problem: {preset: boyan}, or run tdsde init for a file to start from")
	}
	if n.kind == scalar {
		n = n.expanded("problem")
	}
	b := &builder{reader: r, n: n, implied: map[string]string{}}
	if err := b.build(); err != nil {
		return nil, err
	}
	var setup model.Setup
	var err error
	if setup.Start, err = b.readStart(root.get("start")); err != nil {
		return nil, err
	}
	dimension, err := b.dimension(setup.Start)
	if err != nil {
		return nil, err
	}
	if err := b.readInitial(root.get("initial"), dimension, &setup); err != nil {
		return nil, err
	}
	problem := b.problem // a copy, so that the builder's inputs can be freed
	system, err := model.NewSystem(&problem, algorithm.TD{}, setup)
	if errors.Is(err, model.ErrNoEnd) {
		return nil, n.get("discount").or(n).errorf("%w", err)
	} else if err != nil {
		return nil, n.errorf("%w", err)
	}
	s := &solved{system: system, implied: b.implied, stable: map[stability]bool{}, coordinates: map[float64]int{}}
	s.identity = sync.OnceValue(func() map[string]string { return identify(system, setup) })
	for _, warnings := range b.warnings {
		s.warnings = append(s.warnings, warnings()...)
	}
	return s, nil
}
