package experiment

import (
	"slices"
	"strconv"
	"strings"

	"github.com/tdsde/tdsde/runner/experiment/internal/document"
	"github.com/tdsde/tdsde/runner/experiment/internal/problem"
)

// An axis is one swept key with its values.
type axis struct {
	key    string
	values []*node
	names  []string // of the values, once they have been read
}

// readSweep returns the axes in the order of their keys, which puts a key before
// those under it.
func readSweep(root *node) ([]*axis, error) {
	n := root.Get("sweep")
	if n == nil {
		return nil, nil
	}
	if !n.IsMap() {
		return nil, n.Errorf("expected keys with lists of values, as in {problem.discount: [0.5, 0.9]}, not %s",
			n.Describe())
	}
	axes, err := collectAxes(n, "")
	if err != nil {
		return nil, err
	}
	slices.SortFunc(axes, func(a, b *axis) int { return strings.Compare(a.key, b.key) })
	count := 1
	for i, a := range axes {
		if i > 0 && a.key == axes[i-1].key {
			return nil, n.Errorf("%s is swept twice; keep one list", a.key)
		}
		count *= len(a.values)
		if count > maxVariants {
			return nil, n.Errorf("there are more than %d variants, which is the limit; shorten the lists", maxVariants)
		}
	}
	return axes, nil
}

// collectAxes accepts nested keys as well as dotted ones.
func collectAxes(n *node, prefix string) (axes []*axis, err error) {
	for i, values := range n.Items {
		key := document.JoinKey(prefix, n.Keys[i])
		switch {
		case values.IsNull():
		case values.IsMap():
			nested, err := collectAxes(values, key)
			if err != nil {
				return nil, err
			}
			axes = append(axes, nested...)
		case !document.ValidKey(key) || overlap(key, "sweep"):
			return nil, values.Errorf("this is not a key that can be swept; write one like problem.discount")
		case len(values.Entries()) == 0:
			return nil, values.Errorf("there are no values; list some, or remove the key")
		default:
			axes = append(axes, &axis{key: key, values: values.Listed()})
		}
	}
	for _, a := range axes {
		for _, value := range a.values {
			value.Rekey(a.key)
		}
	}
	return axes, nil
}

// overlap reports whether two keys are the same, or one is under the other.
func overlap(a, b string) bool {
	return strings.HasPrefix(a+".", b+".") || strings.HasPrefix(b+".", a+".")
}

// choices returns each variant's index along every axis, the last axis fastest.
func choices(axes []*axis) [][]int {
	product := [][]int{nil}
	for _, a := range axes {
		var longer [][]int
		for _, choice := range product {
			for i := range a.values {
				longer = append(longer, append(slices.Clone(choice), i))
			}
		}
		product = longer
	}
	return product
}

// absent is the index along an axis that a variant has no use for.
const absent = -1

// usefulChoices is choices, with each algorithm once along the axis of a parameter that it lacks.
// A parameter that none of them has stays, to be refused.
func usefulChoices(root *node, axes []*axis) [][]int {
	product := choices(axes)
	for i, a := range axes {
		parameter, isParameter := strings.CutPrefix(a.key, "algorithm.")
		if !isParameter {
			continue
		}
		var useful [][]int
		isUsed := false
		for _, choice := range product {
			tree, err := choose(root, axes, choice)
			if err != nil || !problem.HasNoUseFor(tree.Get("algorithm"), parameter, a.values) {
				useful, isUsed = append(useful, choice), true
			} else if choice[i] == 0 {
				useful = append(useful, slices.Replace(slices.Clone(choice), i, i+1, absent))
			}
		}
		if isUsed {
			product = useful
		}
	}
	return product
}

// readVariants checks the settings of every variant before it solves any problem.
func readVariants(root *node, axes []*axis, product [][]int) ([]*Variant, error) {
	variants, trees := make([]*Variant, len(product)), make([]*node, len(product))
	for i, choice := range product {
		var err error
		trees[i], err = choose(root, axes, choice)
		if err == nil {
			variants[i], err = readSettings(trees[i], len(axes) > 0)
		}
		if err != nil {
			return nil, &Error{Err: err} // it names the line of the value at fault
		}
	}
	reader, systems := problem.NewReader(), map[string]*problem.Solved{}
	for i, choice := range product {
		var err error
		key := systemKey(axes, choice)
		if systems[key] == nil {
			systems[key], err = reader.Solve(trees[i])
		}
		if err == nil {
			err = variants[i].takeSystem(systems[key], trees[i])
		}
		if err != nil {
			for _, a := range axes {
				a.name()
			}
			return nil, &Error{Variant: variantName(axes, choice), Err: err}
		}
	}
	for _, a := range axes {
		if repeated := a.name(); repeated != nil {
			return nil, &Error{Err: repeated.Errorf("the sweep has this value twice; keep one")}
		}
	}
	nameVariants(variants, axes, product)
	return variants, nil
}

// choose returns the tree of one variant.
func choose(root *node, axes []*axis, choice []int) (_ *node, err error) {
	for i, a := range axes {
		if choice[i] == absent {
			root = root.Without(a.key) // in case it is also written beside the sweep
			continue
		}
		root, err = root.With(a.key, a.values[choice[i]])
		if err != nil {
			return nil, err
		}
	}
	return root, nil
}

// runKeys say how a system is run, and take no part in making it.
var runKeys = []string{
	"stepsizes", "horizon", "steps", "record", "tests", "rank_by", "models", "paths", "budget", "seed",
	"radius", "floor", "variance_reduction", "exact", "keep_paths", "precision",
}

// systemKey is the same for variants that differ only in how the system is run.
func systemKey(axes []*axis, choice []int) (key string) {
	for i, a := range axes {
		if !slices.ContainsFunc(runKeys, func(runKey string) bool { return overlap(a.key, runKey) }) {
			key += strconv.Itoa(choice[i]) + " "
		}
	}
	return key
}

// checkSweptAlgorithm refuses a parameter that is written beside a sweep of whole algorithms, none of which has it.
func checkSweptAlgorithm(root *node, axes []*axis) error {
	given, i := root.Get("algorithm"), slices.IndexFunc(axes, func(a *axis) bool { return a.key == "algorithm" })
	if given == nil || i < 0 {
		return nil
	}
	swept := axes[i].values
	for j, key := range given.Keys {
		parameter := given.Items[j]
		isUsed := slices.ContainsFunc(swept, func(value *node) bool { return value.Get(key) != nil })
		if key != "kind" && !isUsed && parameter.From == swept[0].From {
			return parameter.Errorf("the sweep replaces the whole algorithm, so this is never used; " +
				"sweep algorithm.kind instead, or remove it")
		}
	}
	return nil
}
