package experiment

import (
	"fmt"
	"path/filepath"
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
		if count *= len(a.values); count > MaxVariants {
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
		if trees[i], err = choose(root, axes, choice); err == nil {
			variants[i], err = readSettings(trees[i])
		}
		if err != nil {
			return nil, &Error{Err: err} // it names the line of the value at fault
		}
	}
	for i, choice := range product {
		if err := r.complete(variants[i], trees[i], systemKey(axes, choice)); err != nil {
			for _, a := range axes {
				a.name()
			}
			return nil, &Error{Variant: variantName(axes, choice), Err: err}
		}
	}
	for _, a := range axes {
		if repeated := a.name(); repeated != nil {
			return nil, &Error{Err: repeated.errorf("the sweep has this value twice; keep one")}
		}
	}
	for i, choice := range product {
		variants[i].Name, variants[i].Swept = variantName(axes, choice), sweptValues(axes, choice)
	}
	return variants, nil
}

func choose(root *node, axes []*axis, choice []int) (_ *node, err error) {
	for i, a := range axes {
		if root, err = root.with(strings.Split(a.key, "."), a.values[choice[i]]); err != nil {
			return nil, err
		}
	}
	return root, nil
}

// systemKey is the same for variants that differ only in how the problem is run.
func systemKey(axes []*axis, choice []int) (key string) {
	for i, a := range axes {
		if overlap(a.key, "problem") || overlap(a.key, "initial") || overlap(a.key, "start") {
			key += fmt.Sprint(choice[i], " ")
		}
	}
	return key
}

// complete gives a variant its system, and then its tests and defaults.
func (r *reader) complete(v *Variant, root *node, key string) (err error) {
	if r.systems[key] == nil {
		if r.systems[key], err = r.solve(root); err != nil {
			return err
		}
	}
	v.solved = r.systems[key]
	v.System, v.Warnings = v.solved.system, slices.Concat(v.solved.warnings, v.Warnings)
	if n := root.get("tests"); n != nil {
		if err := v.readTests(n); err != nil {
			return err
		}
	}
	if err := v.fillDefaults(); err != nil {
		return root.errorf("%w", err)
	}
	return v.checkSteps(root)
}

// name names the values: a scalar as it is spelled, a file by its base name, and
// a list or a map by a hash. It returns a value that repeats another, if any does.
func (a *axis) name() (repeated *node) {
	a.names = make([]string, len(a.values))
	contents := map[string][]string{} // by name
	for i, value := range a.values {
		a.names[i] = value.ownName()
		if value.stored != nil {
			contents[a.names[i]] = append(contents[a.names[i]], value.stored.hash())
		}
	}
	seen := map[string]bool{}
	for i, value := range a.values {
		if len(contents[a.names[i]]) > 1 { // files of one name, from different folders
			a.names[i] = value.stored.hash()[:hashDigits]
		}
		if seen[a.names[i]] {
			repeated = value
		}
		seen[a.names[i]] = true
	}
	return repeated
}

const hashDigits = 8

func (n *node) ownName() string {
	switch {
	case n.stored != nil && (n.kind != scalar || filepath.Base(n.text) == n.stored.name()):
		return n.stored.hash()[:hashDigits]
	case n.stored != nil:
		return filepath.Base(n.text)
	case n.kind == scalar:
		return n.text
	}
	return shortHash([]byte(new(writer).flow(n)))[:hashDigits]
}

func variantName(axes []*axis, choice []int) string {
	parts := make([]string, len(axes))
	for i, a := range axes {
		parts[i] = a.key + "=" + a.names[choice[i]]
	}
	return strings.Join(parts, ",")
}

func sweptValues(axes []*axis, choice []int) map[string]any {
	swept := map[string]any{}
	for i, a := range axes {
		value, name := a.values[choice[i]], a.names[choice[i]]
		swept[a.key] = name
		if x, err := strconv.ParseFloat(name, 64); err == nil && value.kind == scalar && value.stored == nil && formatNumber(x) == name && x-x == 0 {
			swept[a.key] = x
		}
	}
	return swept
}
