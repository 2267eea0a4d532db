package nvml

import (
	"errors"
	"reflect"
	"strings"
	"testing"
	"unsafe"

	"adit/internal/rig/status"
)

func openFake(t *testing.T, oldDriver bool, replacements ...map[string]uintptr) (Library, Card) {
	t.Helper()
	library, err := start(fakeLibrary(oldDriver, replacements...))
	if err != nil {
		t.Fatal(err)
	}
	card, err := library.Card("0000:2B:00.0")
	if err != nil {
		t.Fatal(err)
	}
	return library, card
}

func TestACardIsFoundByItsAddressAndRead(t *testing.T) {
	library, card := openFake(t, false)
	if _, err := library.Card("0000:01:00.0"); err == nil || err.Error() != "NVML error 6: Not Found" {
		t.Errorf("a missing card: %v", err)
	}
	if got := library.DriverVersion(); got != "580.95.05" {
		t.Errorf("driver %q", got)
	}
	if got := card.Identify(); got != (status.Identity{Index: 3, VendorID: 0x10de, ProductID: 0x2204, Serial: "1320", BIOS: "94.02", DefaultLimitMilliwatts: 350000}) {
		t.Errorf("identity %+v", got)
	}
	want := status.Sensors{Celsius: new(64), Milliwatts: new(287500), LimitMilliwatts: new(300000), FanPercent: new(55), FanRPM: new(1800), CoreMHz: new(1695), MemoryMHz: new(9501), PerformanceState: new(2)}
	if got := card.Read(); !reflect.DeepEqual(got, want) {
		t.Errorf("reading %+v", got)
	}
	if used, counts := card.Millijoules(); used != 5<<32 || !counts {
		t.Errorf("%d mJ, %v", used, counts)
	}
	if size := unsafe.Sizeof(pciInfo{}); size != 68 {
		t.Errorf("pciInfo has %d bytes, and the library writes 68", size)
	}
}

func TestEachSettingTakesEffectAndCanBePutBack(t *testing.T) {
	_, card := openFake(t, false)
	state := func() [3]int { r := card.Read(); return [3]int{*r.CoreMHz, *r.MemoryMHz, *r.LimitMilliwatts} }
	for setting, c := range map[Setting]struct {
		value int
		want  [3]int
	}{
		CoreClock:    {1400, [3]int{1400, 9501, 300000}},
		MemoryClock:  {810, [3]int{1695, 810, 300000}},
		CoreOffset:   {105, [3]int{1800, 9501, 300000}},
		MemoryOffset: {-501, [3]int{1695, 9000, 300000}},
		PowerLimit:   {220000, [3]int{1695, 9501, 220000}},
	} {
		before, err := card.Get(setting)
		if err := errors.Join(err, card.Set(setting, c.value)); err != nil || state() != c.want {
			t.Errorf("%s: %v, error %v", setting, state(), err)
		}
		if err := card.Set(setting, before); err != nil || state() != [3]int{1695, 9501, 300000} {
			t.Errorf("%s, put back: %v, error %v", setting, state(), err)
		}
	}
	if err := card.Set(PowerLimit, 80000); err == nil || !strings.Contains(err.Error(), "100 to 400 W") {
		t.Errorf("a limit out of range: %v", err)
	}
}

func TestAnOldDriverGivesWhatItHas(t *testing.T) {
	_, card := openFake(t, true)
	if r := card.Read(); *r.Celsius != 64 || r.FanPercent != nil || r.FanRPM != nil {
		t.Errorf("reading %+v", r)
	}
	for _, setting := range []Setting{CoreClock, MemoryClock, CoreOffset, MemoryOffset} {
		if err := card.Set(setting, 100); !errors.Is(err, errOldDriver) {
			t.Errorf("%s: %v", setting, err)
		}
	}
}
