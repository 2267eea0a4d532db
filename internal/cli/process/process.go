// Package process sets how the operating system runs adit, and starts copies of it.
package process

import (
	"os"
	"os/exec"
	"runtime"
)

// Detached returns a command that runs this program again, out of reach of the terminal and its signals.
func Detached(args ...string) (*exec.Cmd, error) {
	path, err := os.Executable()
	if err != nil {
		return nil, err
	}
	cmd := exec.Command(path, args...)
	cmd.SysProcAttr = detachedAttributes()
	return cmd, nil
}

// SameBinary is Detached for a copy that must be this very version, even after an upgrade has replaced or removed the file.
// The copy should call Rename.
func SameBinary(args ...string) (*exec.Cmd, error) {
	cmd, err := Detached(args...)
	if err == nil && runtime.GOOS == "linux" {
		cmd.Path = "/proc/self/exe"
	}
	return cmd, err
}

// Rename sets the name that Linux shows in its list of processes, where a copy from SameBinary would be "exe".
func Rename(name string) {
	if runtime.GOOS == "linux" {
		_ = os.WriteFile("/proc/self/comm", []byte(name), 0) // only a label
	}
}
