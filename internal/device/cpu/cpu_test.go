package cpu

import (
	"testing"
	"time"

	"adit/internal/algo"
	"adit/internal/device"
)

func load(t testing.TB, d device.Device, a *algo.Algorithm) device.Searcher {
	t.Helper()
	s, err := d.Load(a)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { s.Close() })
	return s
}

func TestKnownScans(t *testing.T) {
	for _, path := range Paths() {
		for _, a := range algo.All() {
			t.Run(path.String()+"/"+a.Name, func(t *testing.T) {
				if err := device.SelfTest(t.Context(), load(t, NewCapped(2, path), a), a, time.Hour); err != nil {
					t.Error(err)
				}
			})
		}
	}
}
