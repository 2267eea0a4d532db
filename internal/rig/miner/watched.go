package miner

import "sync"

// watched is a value whose changes can be waited for.
type watched[T comparable] struct {
	mu      sync.Mutex
	value   T
	changed chan struct{}
}

// get also returns a channel that is closed at the next change.
func (w *watched[T]) get() (T, <-chan struct{}) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.changed == nil {
		w.changed = make(chan struct{})
	}
	return w.value, w.changed
}

func (w *watched[T]) set(value T) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if value != w.value && w.changed != nil {
		close(w.changed)
		w.changed = nil
	}
	w.value = value
}
