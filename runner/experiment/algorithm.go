package experiment

import (
	"slices"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/algorithm"
)

// readAlgorithm returns the algorithm that the key names, or nil if there is no such key.
func readAlgorithm(n *node) (model.Algorithm, error) {
	if n == nil {
		return nil, nil
	}
	if n.kind == list {
		return nil, n.errorf("expected one algorithm, not a list%s", n.sweepHint())
	}
	n = n.expanded("algorithm")
	kind, err := readKind(n.get("kind"))
	if err != nil {
		return nil, err
	}
	keys, parameters := parametersFor(kind)
	if err := n.only(append([]string{"kind"}, keys...)...); err != nil {
		return nil, err
	}
	values := kind.Defaults()
	for _, p := range parameters {
		given := n.get(p.Name)
		if given == nil {
			continue
		}
		value, err := given.between(p.Least, p.Most)
		if err != nil {
			return nil, err
		}
		if _, has := values[p.Name]; has {
			values[p.Name] = value
		} else if value != p.Default { // the default may stand beside a sweep of kinds
			return nil, given.errorf("%s has no %s; remove it, or choose an algorithm that has", kind.Name, p.Name)
		}
	}
	return kind.New(values), nil
}

func readKind(n *node) (algorithm.Kind, error) {
	if n == nil {
		td, _ := algorithm.Find("td")
		return td, nil
	}
	kinds := algorithm.Kinds()
	var names []string
	for _, kind := range kinds {
		names = append(names, kind.Name)
	}
	i, err := n.choice("algorithm", names...)
	if err != nil {
		return algorithm.Kind{}, err
	}
	return kinds[i], nil
}

// parametersFor returns a kind's own parameters, and then those that only other kinds have.
func parametersFor(own algorithm.Kind) (names []string, parameters []algorithm.Parameter) {
	for _, kind := range append([]algorithm.Kind{own}, algorithm.Kinds()...) {
		for _, p := range kind.Parameters {
			if !slices.Contains(names, p.Name) {
				names, parameters = append(names, p.Name), append(parameters, p)
			}
		}
	}
	return names, parameters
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
