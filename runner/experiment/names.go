package experiment

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

const (
	hashDigits = 8
	// longestVector is how many numbers a name spells out. A longer list counts as a matrix.
	longestVector = 12
)

// KeepNames is for an experiment that goes on in a results folder, given the names of the variants there.
// A swept list or map that those call by its hash, as format 1 called all of them, keeps that name.
func (e *Experiment) KeepNames(stored []string) {
	parts := map[string]bool{}
	for _, name := range stored {
		for part := range strings.SplitSeq(name, ",") {
			parts[part] = true
		}
	}
	for _, a := range e.axes {
		for i, value := range a.values {
			if value.isCollection() && parts[a.key+"="+value.hashName()] {
				a.names[i] = value.hashName()
			}
		}
	}
	nameVariants(e.Variants, e.axes)
}

// name names the values, and returns one that repeats another, if any does.
func (a *axis) name() (repeated *node) {
	a.names = make([]string, len(a.values))
	uses := map[string]int{}
	for i, value := range a.values {
		a.names[i] = value.ownName()
		uses[a.names[i]]++
	}
	seen := map[string]bool{}
	for i, value := range a.values {
		if uses[a.names[i]] > 1 && (value.isCollection() || value.stored != nil) { // as files of one name in two folders are
			a.names[i] = value.hashName()
		}
		if seen[a.names[i]] {
			repeated = value
		}
		seen[a.names[i]] = true
	}
	return repeated
}

// ownName spells a value briefly: 0.9, f.csv, [sde,ou], fourier(order=2) or (power=0.7,steps=100). A matrix goes by its hash.
func (n *node) ownName() string {
	switch {
	case n.stored != nil && n.stored.origin.Title != "":
		return n.stored.origin.Title
	case n.stored != nil || n.isMatrix():
		return n.hashName()
	case n.kind == list:
		names := make([]string, len(n.items))
		for i, item := range n.items {
			names[i] = item.ownName()
		}
		return "[" + strings.Join(names, ",") + "]"
	case n.kind == mapping:
		return n.callName()
	}
	return n.text
}

// callName spells a map as a call of its kind or preset, with the other keys as arguments.
func (n *node) callName() string {
	head := n.get("kind").or(n.get("preset"))
	var arguments []string
	for _, key := range slices.Sorted(slices.Values(n.keys)) {
		if value := n.get(key); value != nil && value != head {
			arguments = append(arguments, key+"="+value.ownName())
		}
	}
	call := "(" + strings.Join(arguments, ",") + ")"
	switch {
	case head == nil:
		return call
	case len(arguments) == 0:
		return head.ownName()
	}
	return head.ownName() + call
}

func (n *node) isMatrix() bool {
	holdsRows := n.kind == list && slices.ContainsFunc(n.items, (*node).isCollection)
	isLongVector := len(n.items) > longestVector && n.items[0].isNumber()
	return n.ordered || holdsRows || isLongVector
}

// hashName names a value by its content.
func (n *node) hashName() string {
	if n.stored != nil {
		return cmp.Or(n.stored.origin.Digest, n.stored.hash()[:hashDigits])
	}
	return shortHash([]byte(new(writer).flow(n)))[:hashDigits]
}

func nameVariants(variants []*Variant, axes []*axis) {
	for i, choice := range choices(axes) {
		variants[i].Name, variants[i].Swept = variantName(axes, choice), sweptValues(axes, choice)
	}
}

func variantName(axes []*axis, choice []int) string {
	parts := make([]string, len(axes))
	for i, a := range axes {
		parts[i] = a.key + "=" + a.names[choice[i]]
	}
	return strings.Join(parts, ",")
}

// sweptValues returns each value's name, or the number that the name spells exactly.
func sweptValues(axes []*axis, choice []int) map[string]any {
	swept := map[string]any{}
	for i, a := range axes {
		value, name := a.values[choice[i]], a.names[choice[i]]
		swept[a.key] = name
		x, err := strconv.ParseFloat(name, 64)
		isFinite := x-x == 0
		if err == nil && isFinite && value.kind == scalar && value.stored == nil && formatNumber(x) == name {
			swept[a.key] = x
		}
	}
	return swept
}
