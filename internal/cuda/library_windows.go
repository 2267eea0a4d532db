package cuda

import (
	"errors"
	"fmt"

	"golang.org/x/sys/windows"
)

var goString = windows.BytePtrToString

func findSymbol(library uintptr, name string) (uintptr, error) {
	return windows.GetProcAddress(windows.Handle(library), name)
}

func openLibrary() (uintptr, error) {
	library, err := windows.LoadLibraryEx("nvcuda.dll", 0, windows.LOAD_LIBRARY_SEARCH_SYSTEM32)
	switch {
	case errors.Is(err, windows.ERROR_MOD_NOT_FOUND):
		return 0, ErrNoDriver
	case err != nil:
		return 0, fmt.Errorf("loading the NVIDIA driver: %w", err)
	}
	return uintptr(library), nil
}
