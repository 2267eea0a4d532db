package execmem

import (
	"fmt"
	"sync"
	"unsafe"

	"github.com/ebitengine/purego"
	"golang.org/x/sys/unix"
)

// invalidate is libSystem's function. A program on macOS may not read the size of the caches' lines itself.
var invalidate = sync.OnceValue(func() (f func(start unsafe.Pointer, size uintptr)) {
	purego.RegisterLibFunc(&f, purego.RTLD_DEFAULT, "sys_icache_invalidate")
	return f
})

func flushInstructions(memory []byte) { invalidate()(unsafe.Pointer(&memory[0]), uintptr(len(memory))) }

// codeAllowed fails under the Hardened Runtime without an entitlement to generate code. There mprotect may succeed and
// the first call end the process, but MAP_JIT is refused.
var codeAllowed = sync.OnceValue(func() error {
	page, err := unix.Mmap(-1, 0, 1, unix.PROT_READ|unix.PROT_WRITE|unix.PROT_EXEC, unix.MAP_PRIVATE|unix.MAP_ANON|unix.MAP_JIT)
	if err != nil {
		return fmt.Errorf("the program's signature does not allow it: %w", err)
	}
	return unmap(page)
})
