package dynlib

import (
	"errors"
	"strings"
	"testing"
)

func TestOpenAndBind(t *testing.T) {
	if _, err := Open("libnot-installed.so.1", ""); !errors.Is(err, ErrNotFound) {
		t.Errorf("a missing library: %v", err)
	}
	if _, err := Open("/dev/null", ""); err == nil || errors.Is(err, ErrNotFound) {
		t.Errorf("a broken library: %v", err)
	}
	libc, err := Open("libc.so.6", "")
	if err != nil {
		t.Fatal(err)
	}
	var length func(string) int
	if err := Bind(libc, &length, "no_such_symbol"); err == nil || !strings.Contains(err.Error(), "lacks no_such_symbol") {
		t.Errorf("a missing symbol: %v", err)
	}
	if err := Bind(libc, &length, "strlen"); err != nil || length("adit") != 4 {
		t.Errorf("strlen: %v", err)
	}
}
