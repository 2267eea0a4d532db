package dynlib

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
)

func TestOnlyTheSystemsFolderIsSearched(t *testing.T) {
	library, err := os.ReadFile(filepath.Join(os.Getenv("SystemRoot"), "System32", "version.dll"))
	if err != nil {
		t.Fatal(err)
	}
	program, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	// One folder is the program's, the current one and on PATH.
	folder := filepath.Dir(program)
	t.Chdir(folder)
	t.Setenv("PATH", folder)
	if err := os.WriteFile("planted.dll", library, 0o600); err != nil {
		t.Fatal(err)
	}
	defer os.Remove("planted.dll")
	if _, err := Open("", "planted.dll"); !errors.Is(err, ErrNotFound) {
		t.Errorf("a library beside the program: %v", err)
	}

	kernel, err := Open("", "kernel32.dll")
	if err != nil {
		t.Fatal(err)
	}
	var length func(string) int32
	if err := Bind(kernel, &length, "lstrlenA"); err != nil || length("adit") != 4 {
		t.Errorf("lstrlenA: %v", err)
	}
}
