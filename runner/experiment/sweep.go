package experiment

import (
	"slices"
	"strconv"
	"strings"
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
	n := root.get("sweep")
	if n == nil {
		return nil, nil
	}
	if n.kind != mapping {
		return nil, n.errorf("expected keys with lists of values, as in {problem.discount: [0.5, 0.9]}, not %s", n.describe())
	}
	axes, err := collectAxes(n, "")
	if err != nil {
		return nil, err
	}
	slices.SortFunc(axes, func(a, b *axis) int { return strings.Compare(a.key, b.key) })
	count := 1
	for i, a := range axes {
		if i > 0 && a.key == axes[i-1].key {
			return nil, n.errorf("%s is swept twice; keep one list", a.key)
		}
		count *= len(a.values)
		if count > MaxVariants {
			return nil, n.errorf("there are more than %d variants, which is the limit; shorten the lists", MaxVariants)
		}
	}
	return axes, nil
}

// collectAxes accepts nested keys as well as dotted ones.
func collectAxes(n *node, prefix string) (axes []*axis, err error) {
	for i, values := range n.items {
		key := joinKey(prefix, n.keys[i])
		switch {
		case values.kind == null:
		case values.kind == mapping:
			nested, err := collectAxes(values, key)
			if err != nil {
				return nil, err
			}
			axes = append(axes, nested...)
		case !validKey(key) || overlap(key, "sweep"):
			return nil, values.errorf("this is not a key that can be swept; write one like problem.discount")
		case len(values.entries()) == 0:
			return nil, values.errorf("there are no values; list some, or remove the key")
		default:
			axes = append(axes, &axis{key: key, values: values.listed()})
		}
	}
	for _, a := range axes {
		for _, value := range a.values {
			value.rekey(a.key)
		}
	}
	return axes, nil
}

// rekey gives a swept value the key of the place where it is used.
func (n *node) rekey(key string) {
	n.key = key
	for i, item := range n.items {
		if n.kind == mapping {
			item.rekey(joinKey(key, n.keys[i]))
		} else {
			item.rekey(key)
		}
	}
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

// variants checks the settings of every variant before it solves any problem.
func (r *reader) variants(root *node, axes []*axis) ([]*Variant, error) {
	product := choices(axes)
	variants, trees := make([]*Variant, len(product)), make([]*node, len(product))
	for i, choice := range product {
		var err error
		trees[i], err = choose(root, axes, choice)
		if err == nil {
			variants[i], err = readSettings(trees[i])
		}
		if err != nil {
			return nil, &Error{Err: err} // it names the line of the value at fault
		}
	}
	inVariant := func(i int, err error) error {
		for _, a := range axes {
			a.name()
		}
		return &Error{Variant: variantName(axes, product[i]), Err: err}
	}
	for i, choice := range product {
		if err := r.readSystem(variants[i], trees[i], systemKey(axes, choice)); err != nil {
			return nil, inVariant(i, err)
		}
	}
	for _, a := range axes {
		if repeated := a.name(); repeated != nil {
			return nil, &Error{Err: repeated.errorf("the sweep has this value twice; keep one")}
		}
	}
	nameVariants(variants, axes)
	return variants, nil
}

func choose(root *node, axes []*axis, choice []int) (_ *node, err error) {
	for i, a := range axes {
		root, err = root.with(strings.Split(a.key, "."), a.values[choice[i]])
		if err != nil {
			return nil, err
		}
	}
	return root, nil
}

// runKeys say how a system is run, and take no part in making it.
var runKeys = []string{
	"stepsizes", "horizon", "steps", "tests", "models", "paths", "budget", "seed",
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

// readSystem gives a variant its system, and then the tests that it names.
func (r *reader) readSystem(v *Variant, root *node, key string) (err error) {
	if r.systems[key] == nil {
		r.systems[key], err = r.solve(root)
	}
	if err != nil {
		return err
	}
	v.solved = r.systems[key]
	v.System, v.Warnings = v.solved.system, slices.Concat(v.solved.warnings, v.Warnings)
	v.Inputs = v.solved.inputs
	v.dropModels()
	if n := root.get("tests"); n != nil {
		return v.readTests(n)
	}
	return nil
}
