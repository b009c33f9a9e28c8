package experiment

import (
	"errors"
	"math"
	"slices"
	"strings"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/load"
)

func (b *builder) readStart(n *node) ([]float64, error) {
	if n == nil {
		b.implied["start"] = "stationary"
		return nil, nil
	}
	if _, isState := b.process.Lookup(n.text); !isState {
		if n.is("stationary") {
			return nil, nil
		}
		if n.is("restart") {
			if !b.process.Episodic() || b.process.Restart == nil {
				return nil, n.errorf("no episode restarts; give a state, or set problem.terminal and problem.restart")
			}
			return b.process.Restart, nil
		}
		if hint := suggest(n.text, []string{"stationary", "restart", "uniform"}); !n.is("uniform") && strings.HasSuffix(hint, "?") {
			return nil, n.errorf("there is no state %s; %s", n.describe(), hint)
		}
	}
	return b.law(n)
}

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
	learnable := func(class []int) bool { return len(class) > 1 || !b.process.Absorbing(class[0]) }
	switch {
	case len(classes) > 0 && b.problem.States > 1 && b.process.Outcomes != nil && !slices.ContainsFunc(classes, learnable):
		return 0, b.absorbed(slices.Concat(classes...))
	case err != nil:
		return 0, b.n.get("transitions").or(b.n).errorf("%w", err)
	case b.problem.Recursion != nil:
		return b.problem.Recursion.B.RawMatrix().Cols, nil
	case b.problem.Features != nil:
		return b.problem.Features.RawMatrix().Cols, nil
	case len(recurrent) > load.MaxFeatures:
		return 0, b.n.errorf("tabular features for %d states are more than the limit of %d; "+
			"set features, such as {kind: aggregate, groups: 100}", len(recurrent), load.MaxFeatures)
	}
	return len(recurrent), nil
}

func (b *builder) readInitial(n *node, dimension int, setup *model.Setup) error {
	switch {
	case n == nil && b.preset != nil && b.preset.Initial != nil && b.n.get("features").or(b.n.get("updates")) == nil:
		setup.Initial, b.implied["initial"] = b.preset.Initial, flowList(b.preset.Initial, formatNumber)
		return nil
	case n == nil:
		b.implied["initial"] = "zero"
		return nil
	case n.is("zero", "zeros"):
		return nil
	case n.is("fixed-point"):
		setup.AtFixedPoint = true
		return nil
	case n.isNumber():
		value, err := n.between(-largestReward, largestReward)
		setup.Initial = slices.Repeat([]float64{value}, dimension)
		return err
	case n.isWord():
		_, err := n.choice("starting point", "zero", "fixed-point")
		return err
	case n.kind == mapping && n.namedFile() == nil:
		return n.errorf("expected zero, fixed-point, a number, or a list of %d; a map will not do", dimension)
	}
	names, areStates := b.coordinateNames(setup.Start)
	var err error
	setup.Initial, err = readMatrix(b, n, load.Vector(dimension), func(m *load.Matrix) ([]float64, error) {
		return m.Coordinates(dimension, names, areStates)
	})
	if err != nil {
		return err
	}
	if slices.ContainsFunc(setup.Initial, func(x float64) bool { return math.Abs(x) > largestReward }) {
		return n.errorf("a coordinate is beyond ±1e50; rescale the problem")
	}
	return nil
}

// coordinateNames returns the names of the features, or nil, and whether they are the labels of states.
func (b *builder) coordinateNames(start []float64) (names []string, areStates bool) {
	if b.problem.Features != nil || b.problem.Recursion != nil {
		return b.featureNames, false
	}
	recurrent, _ := b.problem.Recurrent(start) // dimension has checked it
	for _, state := range recurrent {
		names = append(names, b.process.Label(state))
	}
	return names, b.problem.Labels != nil
}
