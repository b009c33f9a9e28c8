package experiment

import (
	"strconv"
	"strings"

	"github.com/tdsde/tdsde/runner/experiment/internal/document"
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
			if value.IsCollection() && parts[a.key+"="+value.HashName()] {
				a.names[i] = value.HashName()
			}
		}
	}
	nameVariants(e.Variants, e.axes, e.choices)
}

// name names the values, and returns one that repeats another, if any does.
func (a *axis) name() (repeated *node) {
	a.names = make([]string, len(a.values))
	uses := map[string]int{}
	for i, value := range a.values {
		a.names[i] = value.OwnName()
		uses[a.names[i]]++
	}
	seen := map[string]bool{}
	for i, value := range a.values {
		isContent := value.IsCollection() || value.Stored != nil
		if isContent && uses[a.names[i]] > 1 { // as files of one name in two folders are
			a.names[i] = value.HashName()
		}
		if seen[a.names[i]] {
			repeated = value
		}
		seen[a.names[i]] = true
	}
	return repeated
}

func nameVariants(variants []*Variant, axes []*axis, product [][]int) {
	for i, choice := range product {
		variants[i].Name = variantName(axes, choice)
		variants[i].Swept = sweptValues(axes, choice)
	}
}

func variantName(axes []*axis, choice []int) string {
	var parts []string
	for i, a := range axes {
		if choice[i] != absent {
			parts = append(parts, a.key+"="+a.names[choice[i]])
		}
	}
	return strings.Join(parts, ",")
}

// sweptValues returns each value's name, or the number that the name spells exactly.
func sweptValues(axes []*axis, choice []int) map[string]any {
	swept := map[string]any{}
	for i, a := range axes {
		if choice[i] == absent {
			continue
		}
		value, name := a.values[choice[i]], a.names[choice[i]]
		swept[a.key] = name
		x, err := strconv.ParseFloat(name, 64)
		isFinite := err == nil && x-x == 0
		wasTyped := value.IsScalar() && value.Stored == nil
		if isFinite && wasTyped && document.FormatNumber(x) == name {
			swept[a.key] = x
		}
	}
	return swept
}
