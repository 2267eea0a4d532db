//go:build unix

package dynlib

import (
	"runtime"
	"strings"

	"github.com/ebitengine/purego"
	"golang.org/x/sys/unix"
)

func open(name, _ string) (Library, error) {
	runtime.LockOSThread() // the reason for a failure is kept by thread
	defer runtime.UnlockOSThread()
	handle, err := purego.Dlopen(name, purego.RTLD_NOW)
	// dlopen has only its message, which begins with the name of the file that it could not open.
	if err != nil && strings.HasPrefix(err.Error(), name+": cannot open") {
		err = ErrNotFound
	}
	return Library{name, func(symbol string) (uintptr, error) { return purego.Dlsym(handle, symbol) }}, err
}

// String copies a C string. It is empty for nil.
func String(text *byte) string { return unix.BytePtrToString(text) }
