// Package document holds an experiment file as a tree whose values know where they were typed. It parses the tree,
// reads numbers and words from it, applies --set to it, and writes it out in one spelling.
//
// Begin with [Node]. It is parsed in yaml.go, read in values.go and written in writer.go. What the package knows of
// the experiment's keys, which is their order, their short forms and their other names, is in keys.go.
package document

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/tdsde/tdsde/model/load"
)

// A Source is where values were typed, and where the files that they name are.
type Source struct{ Name, Dir string }

type kind uint8

const (
	scalar kind = iota
	list
	mapping
	null     // an explicit null, which unsets a key
	verbatim // YAML, ready to be written
)

// A Node is a value of the experiment file. Reading a scalar respells it in one
// canonical way, so the tree that has been read is the resolved experiment.
type Node struct {
	From  *Source
	Line  int
	Key   string   // dotted, for messages
	Text  string   // of a scalar
	Keys  []string // of a map's items
	Items []*Node
	// Stored stands in the resolved experiment for a file, or for a large matrix.
	Stored *File

	kind kind
	// ordered marks a map whose order means something, as that of states does.
	ordered bool
}

// Place says where n was typed.
func (n *Node) Place() string {
	place := n.From.Name
	if n.Line > 0 {
		place += ":" + strconv.Itoa(n.Line)
	}
	if n.Key != "" {
		place += ": " + n.Key
	}
	return place
}

// Errorf returns an error that says where n was typed.
func (n *Node) Errorf(format string, args ...any) error {
	return fmt.Errorf("%s: %w", n.Place(), fmt.Errorf(format, args...))
}

// Wrap adds to an error, unless it is nil, where n was typed.
func (n *Node) Wrap(err error) error {
	if err == nil {
		return nil
	}
	return n.Errorf("%w", err)
}

// Warning names no place, so that the results that keep it do not depend on where the experiment was.
func (n *Node) Warning(format string, args ...any) string {
	return n.Key + ": " + fmt.Sprintf(format, args...)
}

// Scalar returns one that is placed like n.
func (n *Node) Scalar(text string) *Node {
	return &Node{From: n.From, Line: n.Line, Key: n.Key, Text: text}
}

// Verbatim returns a value from n's source that is written just as this YAML.
func (n *Node) Verbatim(yaml string) *Node { return &Node{From: n.From, Text: yaml, kind: verbatim} }

// JoinKey returns a key under another, of which either may be "".
func JoinKey(parent, key string) string {
	if parent == "" || key == "" {
		return parent + key
	}
	return parent + "." + key
}

// IsScalar reports whether n is one number, word or text.
func (n *Node) IsScalar() bool { return n.kind == scalar }

// IsList reports whether n is a list.
func (n *Node) IsList() bool { return n.kind == list }

// IsMap reports whether n is keys with values.
func (n *Node) IsMap() bool { return n.kind == mapping }

// IsCollection reports whether n is a list or a map.
func (n *Node) IsCollection() bool { return n.IsMap() || n.IsList() }

// IsNull reports whether n unsets its key.
func (n *Node) IsNull() bool { return n.kind == null }

// Get returns a map's value for a key, or nil. It may be called on nil.
func (n *Node) Get(key string) *Node {
	if n == nil {
		return nil
	}
	if i := slices.Index(n.Keys, key); i >= 0 && !n.Items[i].IsNull() {
		return n.Items[i]
	}
	return nil
}

// at follows a path of keys from n, to nil if it leads nowhere.
func (n *Node) at(path []string) *Node {
	for _, key := range path {
		n = n.Get(key)
	}
	return n
}

// Or returns n, or other if n is nil.
func (n *Node) Or(other *Node) *Node {
	if n == nil {
		return other
	}
	return n
}

// Locate returns where to report a fault: the value of the first of the keys that n has, or else n.
func (n *Node) Locate(keys ...string) *Node {
	for _, key := range keys {
		if value := n.Get(key); value != nil {
			return value
		}
	}
	return n
}

// Describe names a value in a message.
func (n *Node) Describe() string {
	return [...]string{load.Excerpt(n.Text), "a list", "a map", "null", n.Text}[n.kind]
}
