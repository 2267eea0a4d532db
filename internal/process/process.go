// Package process sets how the operating system runs adit, and starts copies of it.
package process

import (
	"os"
	"os/exec"
)

// Detached returns a command that runs this program again, out of reach of the terminal and its signals.
func Detached(args ...string) (*exec.Cmd, error) {
	path, err := os.Executable()
	if err != nil {
		return nil, err
	}
	cmd := exec.Command(path, args...)
	cmd.SysProcAttr = detachment()
	return cmd, nil
}
