package dynlib

import (
	"errors"

	"golang.org/x/sys/windows"
)

// open looks only where drivers are installed, so that a file beside the miner cannot stand in for one.
func open(_, name string) (Library, error) {
	handle, err := windows.LoadLibraryEx(name, 0, windows.LOAD_LIBRARY_SEARCH_SYSTEM32)
	if errors.Is(err, windows.ERROR_MOD_NOT_FOUND) {
		err = ErrNotFound
	}
	return Library{name, func(symbol string) (uintptr, error) { return windows.GetProcAddress(handle, symbol) }}, err
}

// String copies a C string. It is empty for nil.
func String(text *byte) string { return windows.BytePtrToString(text) }
