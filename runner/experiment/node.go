package experiment

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/tdsde/tdsde/model/load"
)

// A source is where values were typed, and where the files that they name are.
type source struct{ name, dir string }

type kind uint8

const (
	scalar kind = iota
	list
	mapping
	null     // an explicit null, which unsets a key
	verbatim // YAML, ready to be written
)

// A node is a value of the experiment file. Reading a scalar respells it in one
// canonical way, so the tree that has been read is the resolved experiment.
type node struct {
	kind  kind
	line  int
	from  *source
	key   string // dotted, for messages
	text  string
	keys  []string // of a mapping's items
	items []*node
	// stored stands in the resolved experiment for a file, or for a large matrix.
	stored *input
	// ordered marks a mapping whose order means something, as that of states does.
	ordered bool
}

// place says where n was typed.
func (n *node) place() string {
	place := n.from.name
	if n.line > 0 {
		place += ":" + strconv.Itoa(n.line)
	}
	if n.key != "" {
		place += ": " + n.key
	}
	return place
}

func (n *node) errorf(format string, args ...any) error {
	return fmt.Errorf("%s: %w", n.place(), fmt.Errorf(format, args...))
}

// warning names no place, so that the results that keep it do not depend on where the experiment was.
func (n *node) warning(format string, args ...any) string {
	return n.key + ": " + fmt.Sprintf(format, args...)
}

// child returns an empty node that is placed like n.
func (n *node) child(kind kind) *node {
	return &node{kind: kind, line: n.line, from: n.from, key: n.key}
}

func joinKey(parent, key string) string {
	if parent == "" || key == "" {
		return parent + key
	}
	return parent + "." + key
}

// get returns a mapping's value for a key, or nil. It may be called on nil.
func (n *node) get(key string) *node {
	if n == nil {
		return nil
	}
	if i := slices.Index(n.keys, key); i >= 0 && n.items[i].kind != null {
		return n.items[i]
	}
	return nil
}

// at follows a path of keys from n, to nil if it leads nowhere.
func (n *node) at(path []string) *node {
	for _, key := range path {
		n = n.get(key)
	}
	return n
}

// or returns n, or other if n is nil.
func (n *node) or(other *node) *node {
	if n == nil {
		return other
	}
	return n
}

// describe names a value in a message.
func (n *node) describe() string {
	return [...]string{load.Excerpt(n.text), "a list", "a map", "null", n.text}[n.kind]
}

// only refuses anything but a mapping with some of the known keys.
func (n *node) only(known ...string) error {
	if n.kind != mapping {
		return n.errorf("expected keys with values (%s), not %s; put a space after each colon", strings.Join(known, ", "), n.describe())
	}
	for i, key := range n.keys {
		if !slices.Contains(known, key) && n.items[i].kind != null {
			at := *n.items[i]
			at.key = n.key
			return at.errorf("unknown key %s; %s", load.Excerpt(key), suggestKey(n.key, key, known))
		}
	}
	return nil
}

// otherNames are what other programs call our keys.
var otherNames = map[string]string{
	"gamma": "discount", "alpha": "stepsizes", "alphas": "stepsizes", "lr": "stepsizes", "learning_rate": "stepsizes",
	"p": "transitions", "transition_matrix": "transitions", "r": "rewards", "phi": "features", "t": "horizon",
	"theta0": "initial", "runs": "paths", "noise": "reward_noise", "sigma": "std", "type": "kind",
	"behaviour": "behavior", "behavior_policy": "behavior", "target": "policy", "target_policy": "policy",
}

func suggestKey(parent, key string, known []string) string {
	if other, ok := otherNames[strings.ToLower(key)]; ok {
		key = other
	}
	switch first, _, dotted := strings.Cut(key, "."); {
	case dotted && slices.Contains(known, first):
		return "dots are for --set and sweep, so nest it under " + first
	case parent == "" && slices.Contains(problemKeys, key):
		return key + " belongs under problem, indented"
	case parent == "problem" && slices.Contains(topKeys, key) && !slices.Contains(known, key):
		return key + " belongs at the top level, not under problem"
	}
	return suggest(key, known)
}

// suggest offers the choice nearest to a wrong word, or all of them.
func suggest(word string, choices []string) string {
	const longest = 64
	word = strings.ToLower(word[:min(len(word), longest)])
	distance := func(choice string) int { return levenshtein.ComputeDistance(word, choice) }
	nearest := slices.MinFunc(choices, func(a, b string) int { return distance(a) - distance(b) })
	tied := slices.ContainsFunc(choices, func(other string) bool { return other != nearest && distance(other) == distance(nearest) })
	if !tied && distance(nearest) <= max(1, len(nearest)/3) {
		return fmt.Sprintf("did you mean %q?", nearest)
	}
	return "the choices are " + strings.Join(choices, ", ")
}

// shorthands says under which key a scalar goes when its setting gains keys.
var shorthands = map[string]string{
	"algorithm": "kind", "paths": "default", "problem": "preset", "problem.features": "kind", "problem.reward_noise": "std",
}

// alternatives are the settings that are either a word or a mapping, so that a key under one replaces the word.
var alternatives = []string{"sampling", "schedule"}

// expanded returns a scalar that is short for a mapping as that mapping.
func (n *node) expanded(key string) *node {
	short, ok := shorthands[key]
	if !ok || n.kind == mapping || n.kind == null {
		return n
	}
	return n.under(short)
}

// under returns the mapping that has n for its one key.
func (n *node) under(key string) *node {
	m := n.child(mapping)
	m.keys, m.items = []string{key}, []*node{n}
	return m
}

// with returns a copy of the mapping n in which the path leads to value, or to
// nothing if value is nil. What is off the path is shared.
func (n *node) with(path []string, value *node) (*node, error) {
	if n.kind != mapping {
		if value == nil {
			return n, nil
		}
		return nil, value.errorf("%s is %s, which has no keys; set it as a whole", n.key, n.describe())
	}
	if len(path) > 1 {
		inner := n.get(path[0])
		if inner == nil && value == nil {
			return n, nil
		}
		switch {
		case value == nil:
		case inner == nil || inner.kind == scalar && slices.Contains(alternatives, inner.key):
			inner = &node{kind: mapping, line: value.line, from: value.from, key: joinKey(n.key, path[0])}
		case path[1] == "outer" && inner.kind == scalar:
			inner = inner.under("file")
		default:
			inner = inner.expanded(inner.key)
		}
		var err error
		value, err = inner.with(path[1:], value)
		if err != nil {
			return nil, err
		}
	}
	copied := *n
	copied.keys, copied.items = slices.Clone(n.keys), slices.Clone(n.items)
	if i := slices.Index(n.keys, path[0]); i >= 0 {
		copied.keys, copied.items = slices.Delete(copied.keys, i, i+1), slices.Delete(copied.items, i, i+1)
	}
	if value != nil {
		copied.keys, copied.items = append(copied.keys, path[0]), append(copied.items, value)
	}
	return &copied, nil
}

// without returns a copy of n that lacks a path.
func (n *node) without(path ...string) *node {
	copied, _ := n.with(path, nil) // removing cannot fail
	return copied
}
