package family

import (
	"slices"
	"sync"
)

// A Recent keeps the values that were last asked for, where keys never stop coming. Its zero value is empty.
type Recent[K comparable, V any] struct {
	mu      sync.Mutex
	entries []entry[K, V] // the latest last
}

type entry[K comparable, V any] struct {
	key   K
	value V
}

// Get returns the key's value, which a quick function makes if it is not among the last so many.
func (r *Recent[K, V]) Get(key K, keep int, build func() V) V {
	r.mu.Lock()
	defer r.mu.Unlock()
	e := entry[K, V]{key: key}
	if i := slices.IndexFunc(r.entries, func(e entry[K, V]) bool { return e.key == key }); i >= 0 {
		e = r.entries[i]
		r.entries = slices.Delete(r.entries, i, i+1)
	} else {
		e.value = build()
	}
	r.entries = append(slices.Delete(r.entries, 0, max(len(r.entries)+1-keep, 0)), e)
	return e.value
}
