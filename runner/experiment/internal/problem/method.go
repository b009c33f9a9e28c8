package problem

import (
	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/runner/experiment/internal/document"
)

// A Method is what the keys algorithm, sampling, iterate, average_from, schedule and episodes choose.
type Method struct {
	algorithm model.Algorithm // nil if none is named
	Setup     model.Setup     // without the starting point
}

// ReadMethod reads it from the tree of one variant.
func ReadMethod(root *node) (m Method, err error) {
	if m.algorithm, err = readAlgorithm(root.Get("algorithm")); err != nil {
		return m, err
	}
	if m.Setup.Sampling, err = readSampling(root.Get("sampling")); err != nil {
		return m, err
	}
	if m.Setup.Schedule, err = readSchedule(root.Get("schedule")); err != nil {
		return m, err
	}
	m.Setup.ByEpisode = root.Get("episodes") != nil
	return m, m.readIterate(root)
}

func readSampling(n *node) (s model.Sampling, err error) {
	switch {
	case n == nil || n.Is("markov"):
		return s, nil
	case n.Is("iid", "i.i.d.", "independent"):
		return model.Sampling{Independent: true}, nil
	case n.IsList():
		return s, n.Errorf("expected one way of sampling, not a list%s", n.SweepHint())
	case n.Get("stay") == nil:
		return s, n.Errorf("expected markov, iid or {stay: 0.9}, not %s", n.Describe())
	}
	if err := n.Only("stay"); err != nil {
		return s, err
	}
	s.Stay, err = n.Get("stay").Fraction()
	return s, err
}

func readSchedule(n *node) (s model.Schedule, err error) {
	if n == nil || n.Is("constant", "none") {
		return s, nil
	}
	const example = "{power: 0.7, steps: 100}"
	if !n.IsMap() {
		return s, n.Errorf("expected constant or a schedule like %s, not %s", example, n.Describe())
	}
	if err := n.Only("power", "steps", "time"); err != nil {
		return s, err
	}
	power, steps, time := n.Get("power"), n.Get("steps"), n.Get("time")
	if power == nil || (steps == nil) == (time == nil) {
		return s, n.Errorf("the stepsize α(1 + k/k₀)^−power needs power, "+
			"and either steps for k₀ or time for αk₀, as in %s", example)
	}
	if steps != nil {
		s.Steps, err = steps.Positive()
	} else {
		s.Time, err = time.Positive()
	}
	if err != nil {
		return s, err
	}
	s.Power, err = power.Between(0, 1)
	if s.Constant() {
		s = model.Schedule{}
	}
	return s, err
}

func (m *Method) readIterate(root *node) (err error) {
	if n := root.Get("iterate"); n != nil {
		n.Is("average", "averaged") // which respells it
		iterates := []model.Iterate{model.Last, model.Average, model.Extrapolated}
		if m.Setup.Iterate, err = document.Choose(n, "iterate", iterates, model.Iterate.String); err != nil {
			return err
		}
	}
	n := root.Get("average_from")
	if n == nil {
		return nil
	}
	from, err := n.Fraction()
	switch {
	case err != nil:
		return err
	case m.Setup.Iterate != model.Last:
		m.Setup.AverageFrom = from
	case from > 0 && root.Get("sweep").Get("iterate") == nil: // in a sweep it is meant for the other iterates
		return n.Errorf("the last iterate is no average; set iterate: average, or remove average_from")
	}
	return nil
}
