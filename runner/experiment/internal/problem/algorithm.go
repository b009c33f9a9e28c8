package problem

import (
	"slices"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/algorithm"
	"github.com/tdsde/tdsde/runner/experiment/internal/document"
)

// readAlgorithm returns the algorithm that the key names, or nil if there is no such key.
func readAlgorithm(n *node) (model.Algorithm, error) {
	if n == nil {
		return nil, nil
	}
	if n.IsList() {
		return nil, n.Errorf("expected one algorithm, not a list%s", n.SweepHint())
	}
	n = n.Expanded("algorithm")
	kind, err := readKind(n.Get("kind"))
	if err != nil {
		return nil, err
	}
	keys, parameters := parametersFor(kind)
	if err := n.Only(append([]string{"kind"}, keys...)...); err != nil {
		return nil, err
	}
	values := kind.Defaults()
	for _, p := range parameters {
		given := n.Get(p.Name)
		if given == nil {
			continue
		}
		value, err := given.Between(p.Least, p.Most)
		if err != nil {
			return nil, err
		}
		if _, has := values[p.Name]; has {
			values[p.Name] = value
		} else if value != p.Default { // the default may stand beside a sweep of kinds
			return nil, given.Errorf("%s has no %s; remove it, or choose an algorithm that has", kind.Name, p.Name)
		}
	}
	return kind.New(values), nil
}

// HasNoUseFor reports whether the algorithm that n names lacks a parameter, and would refuse one of these values of it.
func HasNoUseFor(n *node, parameter string, values []*node) bool {
	kind, err := readKind(n.Expanded("algorithm").Get("kind"))
	if _, has := kind.Defaults()[parameter]; has || err != nil {
		return false
	}
	names, parameters := parametersFor(kind)
	place := slices.Index(names, parameter)
	return place >= 0 && slices.ContainsFunc(values, func(value *node) bool {
		x, err := value.Number()
		return err != nil || x != parameters[place].Default
	})
}

func readKind(n *node) (algorithm.Kind, error) {
	if n == nil {
		td, _ := algorithm.Find("td")
		return td, nil
	}
	return document.Choose(n, "algorithm", algorithm.Kinds(), func(kind algorithm.Kind) string { return kind.Name })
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

// algorithmFor returns the algorithm that runs on a problem.
func (m Method) algorithmFor(p *model.Problem) model.Algorithm {
	switch {
	case m.algorithm != nil:
		return m.algorithm
	case p.Recursion != nil:
		return algorithm.Linear{}
	}
	return algorithm.TD{}
}
