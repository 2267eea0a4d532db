package family

import "sync"

// A Cache makes each key's value once, and keeps it. Those who ask meanwhile wait for it. Its zero value is empty.
type Cache[K comparable, V any] struct{ values sync.Map }

// Get returns the key's value, which build makes if this is the first call.
func (c *Cache[K, V]) Get(key K, build func() V) V {
	value, ok := c.values.Load(key)
	if !ok {
		value, _ = c.values.LoadOrStore(key, sync.OnceValue(build))
	}
	return value.(func() V)()
}

// Delete makes the next Get build the key's value again.
func (c *Cache[K, V]) Delete(key K) { c.values.Delete(key) }
