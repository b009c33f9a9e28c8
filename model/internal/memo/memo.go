// Package memo keeps the results of costly functions by key.
package memo

import "sync"

// Get returns what find gives. It calls find once for each key, until the cache is cleared.
func Get[T any](cache *sync.Map, key any, find func() T) T {
	once, _ := cache.LoadOrStore(key, sync.OnceValue(find))
	return once.(func() T)()
}
