package document

import (
	"cmp"
	"slices"
	"strings"
)

const (
	// HashDigits is how much of a hash a name has.
	HashDigits = 8
	// longestVector is how many numbers a name spells out. A longer list counts as a matrix.
	longestVector = 12
)

// OwnName spells a value briefly: 0.9, f.csv, [sde,ou], fourier(order=2) or (power=0.7,steps=100).
// A matrix goes by its hash.
func (n *Node) OwnName() string {
	switch {
	case n.Stored != nil && n.Stored.Origin.Title != "":
		return n.Stored.Origin.Title
	case n.Stored != nil || n.isMatrix():
		return n.HashName()
	case n.IsList():
		names := make([]string, len(n.Items))
		for i, item := range n.Items {
			names[i] = item.OwnName()
		}
		return "[" + strings.Join(names, ",") + "]"
	case n.IsMap():
		return n.callName()
	}
	return n.Text
}

// callName spells a map as a call of its kind or preset, with the other keys as arguments.
func (n *Node) callName() string {
	head := n.Get("kind").Or(n.Get("preset"))
	var arguments []string
	for _, key := range slices.Sorted(slices.Values(n.Keys)) {
		if value := n.Get(key); value != nil && value != head {
			arguments = append(arguments, key+"="+value.OwnName())
		}
	}
	call := "(" + strings.Join(arguments, ",") + ")"
	switch {
	case head == nil:
		return call
	case len(arguments) == 0:
		return head.OwnName()
	}
	return head.OwnName() + call
}

func (n *Node) isMatrix() bool {
	holdsRows := n.IsList() && slices.ContainsFunc(n.Items, (*Node).IsCollection)
	isLongVector := len(n.Items) > longestVector && n.Items[0].IsNumber()
	return n.ordered || holdsRows || isLongVector
}

// HashName names a value by its content.
func (n *Node) HashName() string {
	if n.Stored != nil {
		return cmp.Or(n.Stored.Origin.Digest, n.Stored.Hash()[:HashDigits])
	}
	return ShortHash([]byte(Writer{}.Flow(n)))[:HashDigits]
}
