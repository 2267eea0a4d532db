package execmem

import (
	"runtime"
	"unsafe"
)

// Data is memory for generated code to work in. Unlike a Go allocation, one that fails returns an error.
type Data struct {
	Bytes   []byte // aligned to a page, and valid only while the Data is reachable
	mapping []byte
	cleanup runtime.Cleanup
}

// hugePage is the size of a huge page, which saves TLB misses in a large memory.
const hugePage = 2 << 20

// NewData maps at least so many bytes.
func NewData(size int) (*Data, error) {
	huge, slack := size >= hugePage/4, 0
	if huge {
		size, slack = (size+hugePage-1)/hugePage*hugePage, hugePage
	}
	mapping, err := mapWritable(size + slack)
	if err != nil {
		return nil, err
	}
	d := &Data{Bytes: mapping, mapping: mapping}
	if huge {
		d.Bytes = mapping[-uintptr(unsafe.Pointer(&mapping[0]))%hugePage:][:size]
		preferHugePages(d.Bytes)
	}
	d.cleanup = runtime.AddCleanup(d, release, mapping)
	return d, nil
}

// Close unmaps the memory now.
func (d *Data) Close() {
	d.cleanup.Stop()
	release(d.mapping)
	d.Bytes, d.mapping = nil, nil
}

func release(mapping []byte) {
	_ = unmap(mapping) // fails only for what is not a mapping
}
