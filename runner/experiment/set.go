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

// applySet applies one key=value of the command line. It wins over the file: over
// a sweep of the same key, and over its rivals.
func applySet(root *node, set string) (*node, error) {
	from := &source{name: "--set"}
	key, text, ok := strings.Cut(set, "=")
	key = strings.TrimSpace(key)
	if !ok || strings.TrimSpace(text) == "" || !validKey(key) {
		return nil, fmt.Errorf("--set %s: write key=value, as in --set problem.discount=0.9", load.Excerpt(set))
	}
	path := strings.Split(key, ".")
	if swept, ok := strings.CutPrefix(key, "sweep."); ok {
		path, key = []string{"sweep", swept}, "sweep."+swept
	}
	value, err := parseValue(from, key, []byte(text))
	if err != nil {
		return nil, err
	}
	if value == nil || value.kind == null {
		return root.without("sweep", key).without(path...), nil
	}
	for _, rival := range rivals(strings.TrimPrefix(key, "sweep.")) {
		root = root.without(strings.Split(rival, ".")...).without("sweep", rival)
	}
	return root.without("sweep", key).with(path, value)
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
