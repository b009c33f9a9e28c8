// Package lists holds the operations on slices that the ranking and the report need, and the standard library lacks.
// None changes its argument.
package lists

import (
	"cmp"
	"slices"
)

// Map returns f of each item.
func Map[T, U any](items []T, f func(T) U) []U {
	out := make([]U, len(items))
	for i, item := range items {
		out[i] = f(item)
	}
	return out
}

// FlatMap joins the lists that f gives for the items.
func FlatMap[T, U any](items []T, f func(T) []U) []U { return slices.Concat(Map(items, f)...) }

// Filter returns the items that pass keep, or nil if none does.
func Filter[T any](items []T, keep func(T) bool) []T {
	var out []T
	for i := range items {
		if keep(items[i]) {
			out = append(out, items[i])
		}
	}
	return out
}

// First returns the first item that matches, or else the zero value.
func First[T any](items []T, matches func(T) bool) (first T) {
	if i := slices.IndexFunc(items, matches); i >= 0 {
		return items[i]
	}
	return first
}

// Distinct returns each item once, in the order in which they first come.
func Distinct[T comparable](items []T) []T {
	seen := map[T]bool{}
	return Filter(items, func(item T) bool {
		isNew := !seen[item]
		seen[item] = true
		return isNew
	})
}

// Ascending returns each item once, the least first.
func Ascending[T cmp.Ordered](items []T) []T {
	return slices.Compact(slices.Sorted(slices.Values(items)))
}

// SortedBy returns the items by ascending key. Those with equal keys keep their order.
func SortedBy[T any, K cmp.Ordered](items []T, key func(T) K) []T {
	sorted := slices.Clone(items)
	slices.SortStableFunc(sorted, func(a, b T) int { return cmp.Compare(key(a), key(b)) })
	return sorted
}

// GroupBy returns the items that have each key, in the order in which the keys first come.
func GroupBy[T any, K comparable](items []T, key func(T) K) [][]T {
	groups := map[K][]T{}
	keys := Map(items, key)
	for i, k := range keys {
		groups[k] = append(groups[k], items[i])
	}
	return Map(Distinct(keys), func(k K) []T { return groups[k] })
}

// Spread returns at most n of the items, evenly spaced, the first and then the last among them.
func Spread[T any](items []T, n int) []T {
	if len(items) <= n || n < 2 {
		return items[:min(n, len(items))]
	}
	out := make([]T, n)
	last, gaps := len(items)-1, n-1
	for i := range out {
		out[i] = items[(i*last+gaps/2)/gaps]
	}
	return out
}

// Last returns the last item of a list that has one.
func Last[T any](items []T) T { return items[len(items)-1] }

// ValueOr reads a table's cell, which may be null.
func ValueOr[T any](cell *T, null T) T {
	if cell == nil {
		return null
	}
	return *cell
}
