package experiment

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A writer spells a tree in one way, and gathers the files that it names.
type writer struct {
	strings.Builder
	inputs map[string][]byte
}

// store returns the place of n's file in a results folder.
func (w *writer) store(n *node) string {
	path := "inputs/" + n.stored.hash() + n.stored.extension
	if w.inputs == nil {
		w.inputs = map[string][]byte{}
	}
	w.inputs[path] = n.stored.data
	return quote(path)
}

func (w *writer) flow(n *node) string {
	switch {
	case n.stored != nil:
		return w.store(n)
	case n.kind == list:
		return flowList(n.items, w.flow)
	case n.kind == mapping:
		return "{" + strings.Join(w.pairs(n), ", ") + "}"
	case n.kind == verbatim:
		return n.text
	}
	return quote(n.text)
}

// pairs returns a mapping's "key: value"s: the known keys in their order, then the rest.
func (w *writer) pairs(n *node) (pairs []string) {
	order := append([]string{"kind", "from", "to"}, problemKeys...)
	rank := func(key string) int { return (slices.Index(order, key) + len(order) + 1) % (len(order) + 1) }
	keys := slices.Sorted(slices.Values(n.keys))
	slices.SortStableFunc(keys, func(a, b string) int { return rank(a) - rank(b) })
	if n.ordered {
		keys = n.keys
	}
	for _, key := range keys {
		if value := n.get(key); value != nil {
			pairs = append(pairs, quote(key)+": "+w.flow(value))
		}
	}
	return pairs
}

func (w *writer) block(key string, n *node) {
	w.WriteString(key + ":\n  " + strings.Join(w.pairs(n), "\n  ") + "\n")
}

func (w *writer) sweep(axes []*axis) {
	if len(axes) > 0 {
		w.WriteString("sweep:\n")
	}
	for _, a := range axes {
		w.WriteString("  " + quote(a.key) + ": " + flowList(a.values, w.flow) + "\n")
	}
}

func flowList[T any](items []T, spell func(T) string) string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = spell(item)
	}
	return "[" + strings.Join(texts, ", ") + "]"
}

var plainScalar = regexp.MustCompile(`^-?\w[\w.+*/^()-]*$`)

// quote spells text as a YAML scalar. Go's escapes are all YAML's too.
func quote(text string) string {
	if plainScalar.MatchString(text) && !strings.EqualFold(text, "null") {
		return text
	}
	return strconv.Quote(text)
}
