package diskcache

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func stored(t *testing.T) Entry[[]int] {
	e := Entry[[]int]{Dir{filepath.Join(t.TempDir(), "new"), "1.0"}, "rates", "card, driver"}
	if err := e.Store([]int{12, 34}); err != nil {
		t.Fatal(err)
	}
	return e
}

func TestAnEntryIsOfOneKeyAndVersion(t *testing.T) {
	e := stored(t)
	if got, found := e.Load(); !found || !slices.Equal(got, []int{12, 34}) {
		t.Errorf("got %v, %v", got, found)
	}
	otherKey, otherVersion := e, e
	otherKey.Key, otherVersion.Dir.Version = "card, new driver", "1.1"
	for _, other := range []Entry[[]int]{otherKey, otherVersion, {}} {
		if got, found := other.Load(); found || got != nil {
			t.Errorf("%v has %v", other, got)
		}
	}
}

func TestAnyDamageIsNoticed(t *testing.T) {
	e := stored(t)
	whole, err := os.ReadFile(e.path())
	if err != nil {
		t.Fatal(err)
	}
	for i := range whole {
		flipped := slices.Clone(whole)
		flipped[i] ^= 1
		for _, damaged := range [][]byte{flipped, whole[:i]} {
			if err := os.WriteFile(e.path(), damaged, 0o600); err != nil {
				t.Fatal(err)
			}
			if got, found := e.Load(); found {
				t.Errorf("%q gave %v", damaged, got)
			}
		}
	}
}

func TestAFolderThatCannotBeMadeIsAnErrorOfStoreAlone(t *testing.T) {
	e := stored(t)
	e.Dir.Path = filepath.Join(e.path(), "under a file")
	if _, found := e.Load(); found || e.Store(nil) == nil || (Entry[int]{}).Store(1) == nil {
		t.Error("it claims to remember")
	}
}
