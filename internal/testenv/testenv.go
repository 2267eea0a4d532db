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
	if err != nil {
		Missing(t, name+" on PATH")
	}
	return path
}

// Missing skips a test that needs something which .ci/run installs. In CI it fails the test.
func Missing(t testing.TB, what string) {
	t.Helper()
	if os.Getenv("CI") == "true" {
		t.Fatalf("CI needs %s", what)
	}
	t.Skipf("this needs %s; .ci/run installs it", what)
}
