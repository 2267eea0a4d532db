package execmem

import (
	"runtime"
	"unsafe"

	"adit/internal/compiler/hugepage"
)

// Data is memory for generated code to work in. Unlike a Go allocation, one that fails returns an error.
type Data struct {
	Bytes   []byte // aligned to a page, and valid only while the Data is reachable
	mapping []byte
	cleanup runtime.Cleanup
}

// NewData maps at least so many bytes.
func NewData(size int) (*Data, error) {
	huge, slack := size >= hugepage.Size/4, 0
	if huge {
		size, slack = (size+hugepage.Size-1)/hugepage.Size*hugepage.Size, hugepage.Size
	}
	mapping, err := mapWritable(size + slack)
	if err != nil {
		return nil, err
	}
	d := &Data{Bytes: mapping, mapping: mapping}
	if huge {
		d.Bytes = mapping[-uintptr(unsafe.Pointer(&mapping[0]))%hugepage.Size:][:size]
		hugepage.Prefer(d.Bytes)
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
