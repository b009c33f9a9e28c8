package document

import (
	"slices"
	"strings"
)

// Expanded returns a scalar that is short for a map as that map.
func (n *Node) Expanded(key string) *Node {
	short, ok := shorthands[key]
	if !ok || n.IsMap() || n.IsNull() {
		return n
	}
	return n.Under(short)
}

// Under returns the map that has n for its one key.
func (n *Node) Under(key string) *Node {
	return &Node{From: n.From, Line: n.Line, Key: n.Key, Keys: []string{key}, Items: []*Node{n}, kind: mapping}
}

// With returns a copy of the map n in which a dotted key has the value. What is off its path is shared.
func (n *Node) With(key string, value *Node) (*Node, error) {
	return n.with(strings.Split(key, "."), value)
}

// Without returns a copy of n that lacks a dotted key.
func (n *Node) Without(key string) *Node { return n.without(strings.Split(key, ".")...) }

// with is With for a path of keys. A nil value removes it.
func (n *Node) with(path []string, value *Node) (*Node, error) {
	switch {
	case value == nil:
		return n.without(path...), nil
	case !n.IsMap():
		return nil, value.Errorf("%s is %s, which has no keys; set it as a whole", n.Key, n.Describe())
	case len(path) == 1:
		return n.replaced(path[0], value), nil
	}
	inner := n.Get(path[0])
	switch {
	case inner == nil, inner.IsScalar() && slices.Contains(alternatives, inner.Key):
		inner = &Node{From: value.From, Line: value.Line, Key: JoinKey(n.Key, path[0]), kind: mapping}
	case inner.IsScalar() && path[1] == "outer":
		inner = inner.Under("file")
	default:
		inner = inner.Expanded(inner.Key)
	}
	inner, err := inner.with(path[1:], value)
	return n.replaced(path[0], inner), err
}

func (n *Node) without(path ...string) *Node {
	switch inner := n.Get(path[0]); {
	case n.IsMap() && len(path) == 1:
		return n.replaced(path[0], nil)
	case inner != nil:
		return n.replaced(path[0], inner.without(path[1:]...))
	}
	return n
}

// replaced returns a copy of the map n that has this value for its last key, or lacks the key if it is nil.
func (n *Node) replaced(key string, value *Node) *Node {
	copied := *n
	copied.Keys, copied.Items = slices.Clone(n.Keys), slices.Clone(n.Items)
	if i := slices.Index(n.Keys, key); i >= 0 {
		copied.Keys, copied.Items = slices.Delete(copied.Keys, i, i+1), slices.Delete(copied.Items, i, i+1)
	}
	if value != nil {
		copied.add(key, value)
	}
	return &copied
}

func (n *Node) add(key string, value *Node) {
	n.Keys, n.Items = append(n.Keys, key), append(n.Items, value)
}

// Rekey gives a swept value the key of the place where it is used.
func (n *Node) Rekey(key string) {
	n.Key = key
	for i, item := range n.Items {
		if n.IsMap() {
			item.Rekey(JoinKey(key, n.Keys[i]))
		} else {
			item.Rekey(key)
		}
	}
}
