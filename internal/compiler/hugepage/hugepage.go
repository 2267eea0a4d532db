// Package hugepage asks the system for huge pages, which save TLB misses in a large memory that is read at random. It
// changes no setting of the system's.
package hugepage

import "unsafe"

// Size is that of a huge page.
const Size = 2 << 20

// Prefer asks for huge pages wherever whole ones fit in the memory. It acts at once on what is yet to be touched.
func Prefer(memory []byte) {
	skipped := int(-uintptr(unsafe.Pointer(unsafe.SliceData(memory))) % Size)
	if whole := (len(memory) - skipped) / Size * Size; whole > 0 {
		advise(memory[skipped:][:whole])
	}
}
