package nvml

import (
	"slices"
	"testing"
	"unsafe"

	"github.com/ebitengine/purego"
)

var defaultPair = [2]uint32{3505, 1113}

// applicationSymbols are those of a card that cannot lock the named clocks. pair is its memory and its core clock.
func applicationSymbols(pair *[2]uint32, cannotLock ...string) map[string]uintptr {
	supported := map[uint32][]uint32{3505: {1392, 1380, 1113, 135}, 810: {810, 405, 135}}
	write := func(card uintptr, count, to *uint32, clocks []uint32) int32 {
		return onCard(card, clocks != nil && int(*count) >= len(clocks), func() { *count = uint32(copy(unsafe.Slice(to, *count), clocks)) })
	}
	symbols := map[string]uintptr{
		"nvmlDeviceGetApplicationsClock": purego.NewCallback(func(card uintptr, clock int32, mhz *uint32) int32 {
			return onCard(card, clock == 0 || clock == 2, func() { *mhz = pair[1-clock/2] })
		}),
		"nvmlDeviceSetApplicationsClocks": purego.NewCallback(func(card uintptr, memory, core uint32) int32 {
			return onCard(card, slices.Contains(supported[memory], core), func() { *pair = [2]uint32{memory, core} })
		}),
		"nvmlDeviceResetApplicationsClocks": purego.NewCallback(func(card uintptr) int32 { return onCard(card, true, func() { *pair = defaultPair }) }),
		"nvmlDeviceGetSupportedMemoryClocks": purego.NewCallback(func(card uintptr, count, to *uint32) int32 {
			return write(card, count, to, []uint32{3505, 810})
		}),
		"nvmlDeviceGetSupportedGraphicsClocks": purego.NewCallback(func(card uintptr, memory uint32, count, to *uint32) int32 {
			return write(card, count, to, supported[memory])
		}),
	}
	refuse := purego.NewCallback(func(uintptr) int32 { return notSupported })
	for _, clock := range cannotLock {
		symbols["nvmlDeviceSet"+clock+"LockedClocks"], symbols["nvmlDeviceReset"+clock+"LockedClocks"] = refuse, refuse
	}
	return symbols
}

func TestACardThatCannotLockGetsApplicationClocks(t *testing.T) {
	for name, c := range map[string]struct {
		oldDriver    bool
		cannotLock   []string
		memory, core int
		want         [2]uint32
	}{
		"Maxwell":          {false, []string{"Gpu", "Memory"}, 3600, 1390, [2]uint32{3505, 1380}},
		"under every step": {false, []string{"Gpu", "Memory"}, 1000, 100, [2]uint32{810, 135}},
		"an old driver":    {true, nil, 3505, 1392, [2]uint32{3505, 1392}},
		"Turing":           {false, []string{"Memory"}, 810, 405, [2]uint32{810, 810}},
		"Ampere":           {false, nil, 810, 405, defaultPair},
	} {
		pair := defaultPair
		library, card := openFake(t, c.oldDriver, applicationSymbols(&pair, c.cannotLock...))
		set := func(card Card, s Setting, mhz int) {
			if err := card.Set(s, mhz); err != nil {
				t.Errorf("%s: %s: %v", name, s, err)
			}
		}
		set(card, MemoryClock, c.memory)
		set(card, CoreClock, c.core)
		if pair != c.want {
			t.Errorf("%s: set to %v", name, pair)
		}

		// The guard knows nothing of how a clock was set.
		guards, _ := library.Card("0000:2B:00.0")
		set(guards, CoreClock, Unlocked)
		set(guards, MemoryClock, Unlocked)
		if r := card.Read(); pair != defaultPair || *r.CoreMHz != 1695 || *r.MemoryMHz != 9501 {
			t.Errorf("%s: put back to %v, at %d and %d MHz", name, pair, *r.MemoryMHz, *r.CoreMHz)
		}
	}
}

func TestAMemoryOffsetIsCountedInTransfers(t *testing.T) {
	var transfers int32
	_, card := openFake(t, false, map[string]uintptr{
		"nvmlDeviceSetMemClkVfOffset": setter(&transfers), "nvmlDeviceGetMemClkVfOffset": getter(func() int32 { return transfers }),
	})
	err := card.Set(MemoryOffset, 500)
	if mhz, _ := card.Get(MemoryOffset); err != nil || transfers != 1000 || mhz != 500 {
		t.Errorf("NVML has %d, which reads as %d MHz: %v", transfers, mhz, err)
	}
}
