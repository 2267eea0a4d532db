package testenv

import (
	"bytes"
	"sync"
)

// A Buffer keeps output that is read while it is written.
type Buffer struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (b *Buffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.Write(p)
}

func (b *Buffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.String()
}

// Close does nothing, so that a Buffer can stand for a pipe.
func (b *Buffer) Close() error { return nil }
