package experiment

import (
	"errors"
	"slices"
	"sync"

	"github.com/tdsde/tdsde/model"
)

// solved is a system, with what its variants would otherwise each work out.
type solved struct {
	system   *model.System
	implied  map[string]string
	inputs   []Input
	warnings []string
	identity func() map[string]string
}

// solve reads the problem, the recursion and the starting point.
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
	chosen, err := readRecursion(root)
	if err != nil {
		return nil, err
	}
	setup := chosen.setup
	start := root.get("start")
	if setup.ByEpisode {
		if start, err = b.episodeStart(root); err != nil {
			return nil, err
		}
	}
	if setup.Start, err = b.readStart(start); err != nil {
		return nil, err
	}
	dimension, err := b.dimension(setup.Start)
	if err != nil {
		return nil, err
	}
	if err := b.checkSize(dimension); err != nil {
		return nil, err
	}
	if err := b.readInitial(root.get("initial"), dimension, &setup); err != nil {
		return nil, err
	}
	problem := b.problem // a copy, so that the builder's inputs can be freed
	system, err := model.NewSystem(&problem, chosen.algorithmFor(&problem), setup)
	if errors.Is(err, model.ErrNoEnd) {
		return nil, n.get("discount").or(n).errorf("%w", err)
	}
	if misfit, ok := errors.AsType[*model.SetupError](err); ok {
		return nil, root.get(misfit.Key).or(n).errorf("%w", err)
	}
	if err != nil {
		return nil, n.errorf("%w", err)
	}
	s := &solved{system: system, implied: b.implied, inputs: b.inputs, warnings: b.warnings}
	s.identity = sync.OnceValue(func() map[string]string { return identify(system, setup) })
	return s, nil
}

// episodeStart returns the start of a run by episodes, which by default is an episode's own.
func (b *builder) episodeStart(root *node) (*node, error) {
	episodes := root.get("episodes")
	ends := slices.ContainsFunc(b.problem.Outcomes, func(o model.Outcome) bool { return o.Discount == 0 })
	goesOn := slices.ContainsFunc(b.problem.Outcomes, func(o model.Outcome) bool { return o.Discount > 0 })
	switch {
	case !ends || b.n.get("snapshot") == nil && !b.process.Episodic():
		return nil, episodes.errorf("no episode of this problem ends; set problem.terminal and problem.restart, or count steps")
	case !goesOn:
		return nil, episodes.errorf("nothing is bootstrapped, so every step is an episode of its own; count steps")
	case root.get("start") != nil:
		return root.get("start"), nil
	case b.process.Restart == nil:
		return nil, episodes.errorf("where does the first episode begin? Set start")
	}
	b.implied["start"] = "restart"
	restart := episodes.child(scalar)
	restart.text = "restart"
	return restart, nil
}

// checkSize refuses a problem that is within each limit on its own, and would still take many minutes to solve.
func (b *builder) checkSize(features int) error {
	states, transitions := float64(b.problem.States), float64(len(b.problem.Outcomes))
	if most := int(min(maxStatesSquaredByFeatures/(states*states), maxTransitionsByFeatures/transitions)); features > most {
		return b.n.get("features").or(b.n).errorf("with %.0f states and %.0f transitions the limit is %d features, and there are %d; "+
			"use fewer, such as features: {kind: aggregate, groups: %[3]d}", states, transitions, most, features)
	}
	return nil
}
