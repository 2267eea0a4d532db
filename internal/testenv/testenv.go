// Package testenv has what the tests of several packages need: outside programs, free ports and a buffer for output.
package testenv

import (
	"os"
	"os/exec"
	"testing"
)

// Program returns the path of the named program. If it is not on PATH the test is skipped, except in CI, where it
// fails: there a missing program would hide a test for good.
func Program(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err == nil {
		return path
	}
	if os.Getenv("CI") == "true" {
		t.Fatalf("CI needs %s: %v", name, err)
	}
	t.Skipf("%s is not on PATH; .ci/run installs it", name)
	return ""
}
