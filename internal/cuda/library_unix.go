//go:build unix

package cuda

import (
	"fmt"
	"os"
	"strings"

	"github.com/ebitengine/purego"
	"golang.org/x/sys/unix"
)

const libraryName = "libcuda.so.1"

var (
	findSymbol = purego.Dlsym
	goString   = unix.BytePtrToString
)

func openLibrary() (uintptr, error) {
	library, err := purego.Dlopen(libraryName, purego.RTLD_NOW)
	if err == nil {
		return library, nil
	}
	// A kernel module without its library, or a library that will not load, is a broken driver and not a missing one.
	_, moduleErr := os.Stat("/proc/driver/nvidia")
	if moduleErr != nil && strings.HasPrefix(err.Error(), libraryName+": cannot open") {
		return 0, ErrNoDriver
	}
	return 0, fmt.Errorf("loading the NVIDIA driver: %w", err)
}
