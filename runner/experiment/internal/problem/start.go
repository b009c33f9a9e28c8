package problem

import (
	"math"
	"slices"
	"strings"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/load"
	"github.com/tdsde/tdsde/runner/experiment/internal/document"
)

// readStart returns the law of the first state, or nil for the stationary one.
func (b *builder) readStart(root *node) (_ []float64, err error) {
	n := root.Get("start")
	if root.Get("episodes") != nil {
		if n, err = b.episodeStart(root); err != nil {
			return nil, err
		}
	}
	if n == nil {
		b.implied["start"] = "stationary"
		return nil, nil
	}
	_, isState := b.env.Lookup(n.Text)
	hint := document.Suggest(n.Text, []string{"stationary", "restart", "uniform"})
	switch {
	case isState, n.Is("uniform"):
	case n.Is("stationary"):
		return nil, nil
	case n.Is("restart") && b.env.Episodic() && b.env.Restart != nil:
		return b.env.Restart, nil
	case n.Is("restart"):
		return nil, n.Errorf("no episode restarts; give a state, or set problem.terminal and problem.restart")
	case strings.HasSuffix(hint, "?"): // it is nearly one of those words
		return nil, n.Errorf("there is no state %s; %s", n.Describe(), hint)
	}
	return b.law(n)
}

// readInitial reads θ₀ into the setup.
func (b *builder) readInitial(n *node, dimension int, setup *model.Setup) error {
	hasPresetFeatures := b.preset != nil && b.n.Get("features") == nil && b.n.Get("updates") == nil
	switch {
	case n == nil && hasPresetFeatures && b.preset.Initial != nil:
		setup.Initial = b.preset.Initial
		b.implied["initial"] = document.FlowList(b.preset.Initial, document.FormatNumber)
		return nil
	case n == nil:
		b.implied["initial"] = "zero"
		return nil
	case n.Is("zero", "zeros"):
		return nil
	case n.Is("fixed-point"):
		setup.AtFixedPoint = true
		return nil
	case n.IsNumber():
		value, err := n.Between(-largestReward, largestReward)
		setup.Initial = slices.Repeat([]float64{value}, dimension)
		return err
	case n.IsWord():
		_, err := n.Choice("starting point", "zero", "fixed-point")
		return err
	case n.IsMap() && n.NamedFile() == nil:
		return n.Errorf("expected zero, fixed-point, a number, or a list of %d; a map will not do", dimension)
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
		return n.Errorf("a coordinate is beyond ±1e50; rescale the problem")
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
		names = append(names, b.env.Label(state))
	}
	return names, b.problem.Labels != nil
}

// law reads a state, or a distribution over the states.
func (b *builder) law(n *node) ([]float64, error) {
	states := b.env.States
	listsOne := n.IsList() && len(n.Items) == 1 && n.Items[0].IsScalar()
	if listsOne && states.N > 1 {
		n = n.Items[0]
	}
	law := make([]float64, states.N)
	_, isState := states.Lookup(n.Text)
	switch {
	case !isState && n.Is("uniform"):
		live := states.Live()
		for _, state := range live {
			law[state] = 1 / float64(len(live))
		}
		return law, nil
	case n.IsScalar() && isState, n.IsNumber(), n.IsWord():
		state, err := n.State(states)
		if err != nil {
			return nil, err
		}
		law[state] = 1
		return law, b.checkLive(n, law)
	}
	// Weight on a terminal state is a fault, so none is set aside as terminal here.
	all := load.NewStates(states.N, states.Labels)
	law, err := readMatrix(b, n, all.Distribution(), func(m *load.Matrix) ([]float64, error) {
		column, err := all.ByState(m)
		if err != nil {
			return nil, err
		}
		if _, cols := column.Dims(); cols != 1 {
			return nil, n.Errorf("expected a state, or one probability for each of the %d states", states.N)
		}
		return column.RawMatrix().Data, m.Law(column.RawMatrix().Data)
	})
	if err != nil {
		return nil, err
	}
	return law, b.checkLive(n, law)
}

func (b *builder) checkLive(n *node, law []float64) error {
	for state, weight := range law {
		if weight > 0 && b.env.Terminal[state] {
			return n.Errorf("state %s is terminal or never reached, so nothing can begin there; "+
				"choose another to begin in", b.env.Name(state))
		}
	}
	return nil
}
