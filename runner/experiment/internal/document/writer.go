package document

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A Writer spells trees in one way. It holds the files that they name, by their paths in a results folder.
type Writer map[string][]byte

// Flow returns n as YAML on one line.
func (w Writer) Flow(n *Node) string {
	switch {
	case n.Stored != nil:
		path := "inputs/" + n.Stored.Hash() + n.Stored.Extension
		w[path] = n.Stored.Data
		return Quote(path)
	case n.IsList():
		return FlowList(n.Items, w.Flow)
	case n.IsMap():
		return "{" + strings.Join(w.Pairs(n), ", ") + "}"
	case n.kind == verbatim:
		return n.Text
	}
	return Quote(n.Text)
}

// Pairs returns a map's "key: value"s: the known keys in their order, then the rest.
func (w Writer) Pairs(n *Node) (pairs []string) {
	keys := n.Keys
	if !n.ordered {
		known := append([]string{"kind", "from", "to"}, ProblemKeys...)
		others := slices.DeleteFunc(slices.Clone(keys), func(key string) bool { return slices.Contains(known, key) })
		slices.Sort(others)
		keys = slices.Concat(known, others)
	}
	for _, key := range keys {
		if value := n.Get(key); value != nil {
			pairs = append(pairs, Quote(key)+": "+w.Flow(value))
		}
	}
	return pairs
}

// FlowList returns a list as YAML on one line.
func FlowList[T any](items []T, spell func(T) string) string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = spell(item)
	}
	return "[" + strings.Join(texts, ", ") + "]"
}

var plainScalar = regexp.MustCompile(`^-?\w[\w.+*/^()-]*$`)

// Quote spells text as a YAML scalar. Go's escapes are all YAML's too.
func Quote(text string) string {
	if plainScalar.MatchString(text) && !strings.EqualFold(text, "null") {
		return text
	}
	return strconv.Quote(text)
}
