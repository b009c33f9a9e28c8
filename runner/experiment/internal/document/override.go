package document

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tdsde/tdsde/model/load"
)

// conflicting returns the keys that cannot stand beside this one.
func conflicting(key string) []string {
	for _, keys := range [][]string{{"horizon", "steps", "episodes"}, {"schedule.steps", "schedule.time"}} {
		if slices.Contains(keys, key) {
			return slices.DeleteFunc(slices.Clone(keys), func(other string) bool { return other == key })
		}
	}
	return nil
}

// An Override is one key=value of the command line. Its value is nil if it removes the key.
type Override struct {
	key   string
	value *Node
}

// ReadOverrides reads each key=value, with a dotted key and a YAML value.
func ReadOverrides(sets []string) (overrides []Override, err error) {
	from := &Source{Name: "--set"}
	for _, set := range sets {
		key, text, ok := strings.Cut(set, "=")
		key = strings.TrimSpace(key)
		if !ok || strings.TrimSpace(text) == "" || !ValidKey(key) {
			return nil, fmt.Errorf("--set %s: write key=value, as in --set problem.discount=0.9", load.Excerpt(set))
		}
		value, err := ParseValue(from, key, []byte(text))
		if err != nil {
			return nil, err
		}
		if value != nil && value.IsNull() {
			value = nil
		}
		overrides = append(overrides, Override{key, value})
	}
	return overrides, nil
}

// Apply makes the override win over the file: over a sweep of the same key, and over keys that conflict.
func (o Override) Apply(root *Node) (*Node, error) {
	key, isSwept := strings.CutPrefix(o.key, "sweep.")
	root = withoutAxis(root, key)
	if o.value != nil {
		for _, other := range conflicting(key) {
			root = withoutAxis(root, other).Without(other)
		}
	}
	if isSwept {
		return root.with([]string{"sweep", key}, o.value)
	}
	return root.With(key, o.value)
}

// withoutAxis ends the sweep of a key, whether that is dotted or nested.
func withoutAxis(root *Node, key string) *Node {
	root = root.without("sweep", key)
	nested := strings.Split("sweep."+key, ".")
	if n := root.at(nested); n != nil && !n.IsMap() {
		return root.without(nested...)
	}
	return root
}

// ApplyWithin puts the override into each value of a swept key that lies above its own, since those values replace
// all under them.
func (o Override) ApplyWithin(root *Node, swept string, values []*Node) error {
	if !strings.HasPrefix(o.key, swept+".") {
		return nil
	}
	for i, value := range values {
		tree, err := root.With(swept, value)
		if err == nil {
			tree, err = o.Apply(tree)
		}
		if err != nil {
			return err
		}
		values[i] = tree.at(strings.Split(swept, ".")).Or(value)
	}
	return nil
}

// ValidKey reports whether a dotted key has no empty part, and not too many.
func ValidKey(key string) bool {
	parts := strings.Split(key, ".")
	return !slices.Contains(parts, "") && len(parts) <= maxNesting
}

// ChoosesProblem reports whether the command line names a whole problem.
func ChoosesProblem(sets []string) bool {
	return slices.ContainsFunc(sets, func(set string) bool {
		key, _, _ := strings.Cut(strings.TrimPrefix(set, "sweep."), "=")
		whole := []string{"problem", "problem.preset", "problem.gymnasium", "problem.transitions"}
		return slices.Contains(whole, strings.TrimSpace(key))
	})
}
