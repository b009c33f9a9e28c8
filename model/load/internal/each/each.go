// Package each holds the loops over a slice that package slices lacks.
package each

import "slices"

// Map converts each item. It returns nil for none.
func Map[T, U any](items []T, convert func(T) U) (results []U) {
	results = slices.Grow(results, len(items))
	for _, item := range items {
		results = append(results, convert(item))
	}
	return results
}

// Where returns the items that pass a test.
func Where[T any](items []T, passes func(T) bool) (passed []T) {
	for _, item := range items {
		if passes(item) {
			passed = append(passed, item)
		}
	}
	return passed
}

// Count returns how many items pass a test.
func Count[T any](items []T, passes func(T) bool) (count int) {
	for _, item := range items {
		if passes(item) {
			count++
		}
	}
	return count
}

// All reports whether no item fails a test.
func All[T any](items []T, passes func(T) bool) bool {
	return !slices.ContainsFunc(items, func(item T) bool { return !passes(item) })
}

// Most reports whether over half the items pass a test.
func Most[T any](items []T, passes func(T) bool) bool { return 2*Count(items, passes) > len(items) }
