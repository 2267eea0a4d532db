package vector

import (
	"fmt"

	"adit/internal/compiler/execmem"
)

// MaxScratch is the most scratch memory for one thread: the reach of a 32-bit displacement.
const MaxScratch = 1 << 31

// A Scratch is working memory that keeps nothing between runs. The runners of one thread share one, so that it stays in
// the cache. Its zero value is ready for use.
type Scratch struct{ data *execmem.Data }

// Bytes is the memory, until the next call of Reserve.
func (s *Scratch) Bytes() []byte { return s.data.Bytes }

// Reserve makes the memory at least so large.
func (s *Scratch) Reserve(size int) error {
	if s.data != nil && size <= len(s.data.Bytes) {
		return nil
	}
	data, err := execmem.NewData(size)
	if err != nil {
		return fmt.Errorf("a thread needs %d MiB of memory: %w", (size-1)>>20+1, err)
	}
	s.Close()
	s.data = data
	return nil
}

// Close frees the memory sooner than the garbage collector would. No runner may use it afterwards.
func (s *Scratch) Close() {
	if s.data != nil {
		s.data.Close()
		s.data = nil
	}
}
