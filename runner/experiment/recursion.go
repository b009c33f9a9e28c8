package experiment

import (
	"github.com/tdsde/tdsde/model"
)

// A recursion is what the keys algorithm, sampling, iterate, average_from, schedule and episodes choose.
type recursion struct {
	algorithm model.Algorithm // nil if none is named
	setup     model.Setup     // without the starting point
}

func readRecursion(root *node) (r recursion, err error) {
	if r.algorithm, err = readAlgorithm(root.get("algorithm")); err != nil {
		return r, err
	}
	if r.setup.Sampling, err = readSampling(root.get("sampling")); err != nil {
		return r, err
	}
	if r.setup.Schedule, err = readSchedule(root.get("schedule")); err != nil {
		return r, err
	}
	r.setup.ByEpisode = root.get("episodes") != nil
	return r, r.readIterate(root)
}

func readSampling(n *node) (s model.Sampling, err error) {
	switch {
	case n == nil || n.is("markov"):
		return s, nil
	case n.is("iid", "i.i.d.", "independent"):
		return model.Sampling{Independent: true}, nil
	case n.kind == list:
		return s, n.errorf("expected one way of sampling, not a list%s", n.sweepHint())
	case n.get("stay") == nil:
		return s, n.errorf("expected markov, iid or {stay: 0.9}, not %s", n.describe())
	}
	if err := n.only("stay"); err != nil {
		return s, err
	}
	s.Stay, err = n.get("stay").fraction()
	return s, err
}

// fraction reads a number from 0 up to 1, but not 1.
func (n *node) fraction() (float64, error) {
	x, err := n.number()
	if err == nil && (x < 0 || x >= 1) {
		err = n.errorf("%s is out of range; give a fraction of at least 0 and under 1", n.text)
	}
	return x, err
}

func readSchedule(n *node) (s model.Schedule, err error) {
	if n == nil || n.is("constant", "none") {
		return s, nil
	}
	const example = "{power: 0.7, steps: 100}"
	if n.kind != mapping {
		return s, n.errorf("expected constant or a schedule like %s, not %s", example, n.describe())
	}
	if err := n.only("power", "steps", "time"); err != nil {
		return s, err
	}
	power, steps, time := n.get("power"), n.get("steps"), n.get("time")
	if power == nil || (steps == nil) == (time == nil) {
		return s, n.errorf("the stepsize α(1 + k/k₀)^−power needs power, and either steps for k₀ or time for αk₀, as in %s", example)
	}
	if steps != nil {
		s.Steps, err = steps.positive()
	} else {
		s.Time, err = time.positive()
	}
	if err != nil {
		return s, err
	}
	s.Power, err = power.between(0, 1)
	if s.Constant() {
		s = model.Schedule{}
	}
	return s, err
}

func (r *recursion) readIterate(root *node) error {
	if n := root.get("iterate"); n != nil {
		n.is("average", "averaged")
		i, err := n.choice("iterate", model.Last.String(), model.Average.String(), model.Extrapolated.String())
		if err != nil {
			return err
		}
		r.setup.Iterate = model.Iterate(i)
	}
	n := root.get("average_from")
	if n == nil {
		return nil
	}
	from, err := n.fraction()
	switch {
	case err != nil:
		return err
	case r.setup.Iterate != model.Last:
		r.setup.AverageFrom = from
	case from > 0 && root.get("sweep").get("iterate") == nil: // in a sweep it is meant for the other iterates
		return n.errorf("the last iterate is no average; set iterate: average, or remove average_from")
	}
	return nil
}
