package document

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/tdsde/tdsde/model/load"
)

// TopKeys are the keys of an experiment, in the order in which they are written.
var TopKeys = []string{
	"problem", "algorithm", "sampling", "iterate", "average_from", "initial", "start",
	"stepsizes", "schedule", "horizon", "steps", "episodes", "record", "tests", "rank_by", "models", "paths",
	"budget", "seed", "radius", "floor", "variance_reduction", "exact", "keep_paths", "precision", "sweep",
}

// ProblemKeys are those under problem, in the order in which they are written.
var ProblemKeys = []string{
	"preset", "gymnasium", "policy", "behavior", "transitions", "normalize", "rewards", "reward_noise",
	"features", "discount", "updates", "terminal", "restart", "snapshot",
}

// shorthands says under which key a scalar goes when its setting gains keys.
var shorthands = map[string]string{
	"algorithm": "kind", "paths": "default", "problem": "preset",
	"problem.features": "kind", "problem.reward_noise": "std",
}

// alternatives are the settings that are either a word or a map, so that a key under one replaces the word.
var alternatives = []string{"sampling", "schedule"}

// otherNames are what other programs call our keys.
var otherNames = map[string]string{
	"gamma": "discount", "alpha": "stepsizes", "alphas": "stepsizes", "lr": "stepsizes", "learning_rate": "stepsizes",
	"p": "transitions", "transition_matrix": "transitions", "r": "rewards", "phi": "features", "t": "horizon",
	"theta0": "initial", "runs": "paths", "noise": "reward_noise", "sigma": "std", "type": "kind",
	"behaviour": "behavior", "behavior_policy": "behavior", "target": "policy", "target_policy": "policy",
}

// Only refuses anything but a map with some of the known keys.
func (n *Node) Only(known ...string) error {
	if !n.IsMap() {
		return n.Errorf("expected keys with values (%s), not %s; put a space after each colon",
			strings.Join(known, ", "), n.Describe())
	}
	for i, key := range n.Keys {
		if !slices.Contains(known, key) && !n.Items[i].IsNull() {
			at := *n.Items[i]
			at.Key = n.Key
			return at.Errorf("unknown key %s; %s", load.Excerpt(key), suggestKey(n.Key, key, known))
		}
	}
	return nil
}

func suggestKey(parent, key string, known []string) string {
	if other, ok := otherNames[strings.ToLower(key)]; ok {
		key = other
	}
	switch first, _, dotted := strings.Cut(key, "."); {
	case dotted && slices.Contains(known, first):
		return "dots are for --set and sweep, so nest it under " + first
	case parent == "" && slices.Contains(ProblemKeys, key):
		return key + " belongs under problem, indented"
	case parent == "problem" && slices.Contains(TopKeys, key) && !slices.Contains(known, key):
		return key + " belongs at the top level, not under problem"
	}
	return Suggest(key, known)
}

// Suggest offers the choice nearest to a wrong word, or all of them.
func Suggest(word string, choices []string) string {
	const longest = 64
	word = strings.ToLower(word[:min(len(word), longest)])
	distance := func(choice string) int { return levenshtein.ComputeDistance(word, choice) }
	nearest := slices.MinFunc(choices, func(a, b string) int { return distance(a) - distance(b) })
	isAsNear := func(other string) bool { return other != nearest && distance(other) == distance(nearest) }
	if !slices.ContainsFunc(choices, isAsNear) && distance(nearest) <= max(1, len(nearest)/3) {
		return fmt.Sprintf("did you mean %q?", nearest)
	}
	return "the choices are " + strings.Join(choices, ", ")
}
