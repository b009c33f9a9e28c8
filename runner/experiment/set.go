package experiment

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tdsde/tdsde/model/load"
)

// lengthKeys each say how long a run is.
var lengthKeys = []string{"horizon", "steps", "episodes"}

// rivals returns the keys that cannot stand beside this one.
func rivals(key string) []string {
	for _, keys := range [][]string{lengthKeys, {"schedule.steps", "schedule.time"}} {
		if slices.Contains(keys, key) {
			return slices.DeleteFunc(slices.Clone(keys), func(other string) bool { return other == key })
		}
	}
	return nil
}

// An override is one key=value of the command line. Its value is nil if it removes the key.
type override struct {
	key   string
	value *node
}

func readOverrides(sets []string) (overrides []override, err error) {
	from := &source{name: "--set"}
	for _, set := range sets {
		key, text, ok := strings.Cut(set, "=")
		key = strings.TrimSpace(key)
		if !ok || strings.TrimSpace(text) == "" || !validKey(key) {
			return nil, fmt.Errorf("--set %s: write key=value, as in --set problem.discount=0.9", load.Excerpt(set))
		}
		value, err := parseValue(from, key, []byte(text))
		if err != nil {
			return nil, err
		}
		if value != nil && value.kind == null {
			value = nil
		}
		overrides = append(overrides, override{key, value})
	}
	return overrides, nil
}

// apply makes the override win over the file: over a sweep of the same key, and over its rivals.
func (o override) apply(root *node) (*node, error) {
	key, isSwept := strings.CutPrefix(o.key, "sweep.")
	root = withoutAxis(root, key)
	if o.value != nil {
		for _, rival := range rivals(key) {
			root = withoutAxis(root, rival).without(strings.Split(rival, ".")...)
		}
	}
	if isSwept {
		return root.with([]string{"sweep", key}, o.value)
	}
	return root.with(strings.Split(key, "."), o.value)
}

// withoutAxis ends the sweep of a key, whether that is dotted or nested.
func withoutAxis(root *node, key string) *node {
	root = root.without("sweep", key)
	nested := strings.Split("sweep."+key, ".")
	if n := root.at(nested); n != nil && n.kind != mapping {
		return root.without(nested...)
	}
	return root
}

// applyWithin puts the override into each value of an axis that lies above its key, since those values replace all under them.
func (o override) applyWithin(a *axis, root *node) error {
	if !strings.HasPrefix(o.key, a.key+".") {
		return nil
	}
	path := strings.Split(a.key, ".")
	for i, value := range a.values {
		tree, err := root.with(path, value)
		if err == nil {
			tree, err = o.apply(tree)
		}
		if err != nil {
			return err
		}
		a.values[i] = tree.at(path).or(value)
	}
	return nil
}

func validKey(key string) bool {
	parts := strings.Split(key, ".")
	return !slices.Contains(parts, "") && len(parts) <= MaxNesting
}

// choosesProblem reports whether the command line names a whole problem.
func choosesProblem(sets []string) bool {
	return slices.ContainsFunc(sets, func(set string) bool {
		key, _, _ := strings.Cut(strings.TrimPrefix(set, "sweep."), "=")
		return slices.Contains([]string{"problem", "problem.preset", "problem.gymnasium", "problem.transitions"}, strings.TrimSpace(key))
	})
}
