package experiment

import (
	"slices"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/algorithm"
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

// parameters are those that an algorithm may have.
type parameters struct{ lambda, eta, beta float64 }

var usualParameters = parameters{lambda: 0, eta: 1, beta: 1}

var algorithms = []struct {
	kind  string
	takes []string
	build func(p parameters) model.Algorithm
}{
	{"td", []string{"lambda"}, func(p parameters) model.Algorithm { return algorithm.TD{Lambda: p.lambda} }},
	{"etd", []string{"lambda"}, func(p parameters) model.Algorithm { return algorithm.ETD{Lambda: p.lambda} }},
	{"gtd2", []string{"eta"}, func(p parameters) model.Algorithm { return algorithm.GTD2{Eta: p.eta} }},
	{"tdc", []string{"lambda", "eta"}, func(p parameters) model.Algorithm { return algorithm.TDC{Lambda: p.lambda, Eta: p.eta} }},
	{"tdrc", []string{"lambda", "eta", "beta"}, func(p parameters) model.Algorithm {
		return algorithm.TDC{Lambda: p.lambda, Eta: p.eta, Beta: p.beta}
	}},
}

func readAlgorithm(n *node) (model.Algorithm, error) {
	if n == nil {
		return nil, nil
	}
	if n.kind == list {
		return nil, n.errorf("expected one algorithm, not a list%s", n.sweepHint())
	}
	n = n.expanded("algorithm")
	if err := n.only("kind", "lambda", "eta", "beta"); err != nil {
		return nil, err
	}
	chosen := algorithms[0]
	if given := n.get("kind"); given != nil {
		var kinds []string
		for _, a := range algorithms {
			kinds = append(kinds, a.kind)
		}
		i, err := given.choice("algorithm", kinds...)
		if err != nil {
			return nil, err
		}
		chosen = algorithms[i]
	}
	values := usualParameters
	for _, p := range []struct {
		key         string
		value       *float64
		least, most float64
	}{{"lambda", &values.lambda, 0, 1}, {"eta", &values.eta, 1 / maxRatio, maxRatio}, {"beta", &values.beta, 0, maxRatio}} {
		given := n.get(p.key)
		if given == nil {
			continue
		}
		value, err := given.between(p.least, p.most)
		if err != nil {
			return nil, err
		}
		if value != *p.value && !slices.Contains(chosen.takes, p.key) {
			return nil, given.errorf("%s has no %s; remove it, or choose an algorithm that has", chosen.kind, p.key)
		}
		*p.value = value
	}
	return chosen.build(values), nil
}

// checkSweptAlgorithm refuses a parameter that is written beside a sweep of whole algorithms, none of which has it.
func checkSweptAlgorithm(root *node, axes []*axis) error {
	given, i := root.get("algorithm"), slices.IndexFunc(axes, func(a *axis) bool { return a.key == "algorithm" })
	if given == nil || i < 0 {
		return nil
	}
	swept := axes[i].values
	for j, key := range given.keys {
		parameter := given.items[j]
		isUsed := slices.ContainsFunc(swept, func(value *node) bool { return value.get(key) != nil })
		if key != "kind" && !isUsed && parameter.from == swept[0].from {
			return parameter.errorf("the sweep replaces the whole algorithm, so this is never used; sweep algorithm.kind instead, or remove it")
		}
	}
	return nil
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

// algorithmFor returns the algorithm that runs on a problem.
func (r recursion) algorithmFor(p *model.Problem) model.Algorithm {
	switch {
	case r.algorithm != nil:
		return r.algorithm
	case p.Recursion != nil:
		return algorithm.Linear{}
	}
	return algorithm.TD{}
}
