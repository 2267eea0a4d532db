package work_test

import (
	"math"
	"strings"
	"testing"

	"adit/internal/work"
)

func digits(number string) string { return strings.Repeat("0", 64-len(number)) + number }

func TestTargetForDifficulty(t *testing.T) {
	easiest := strings.Repeat("f", 64)
	for _, c := range []struct {
		difficulty, factor float64
		want               string
	}{
		{1, 1, "ffff" + strings.Repeat("0", 52)},
		{0.5, 256, "1fffe" + strings.Repeat("0", 54)},
		{7, 1, "2492" + strings.Repeat("249", 17) + "2"}, // exact beyond a float's 53 bits
		{0x1p-32, 1, "ffff" + strings.Repeat("0", 60)},
		{0x1p-33, 1, easiest},
		{math.SmallestNonzeroFloat64, 65536, easiest},
		{0, 1, easiest},
		{math.NaN(), 1, easiest},
		{math.MaxFloat64, 1, "0"},
		{math.Inf(1), 1, "0"},
	} {
		if got := work.TargetForDifficulty(c.difficulty, c.factor).String(); got != digits(c.want) {
			t.Errorf("difficulty %v, factor %v: got %s, want %s", c.difficulty, c.factor, got, digits(c.want))
		}
	}
}

// The cases are from Bitcoin Core's tests of compact numbers.
func TestTargetForBits(t *testing.T) {
	for bits, want := range map[uint32]string{
		0x01123456: "12", 0x02123456: "1234", 0x04123456: "12345600", 0x05009234: "92340000",
		0x20123456: "123456" + strings.Repeat("0", 58),
	} {
		if got, err := work.TargetForBits(bits); err != nil || got.String() != digits(want) {
			t.Errorf("%08x: got %v, %v; want %s", bits, got, err, want)
		}
	}
	for _, bits := range []uint32{0, 0x01003456, 0x04923456, 0xff123456} {
		if got, err := work.TargetForBits(bits); err == nil {
			t.Errorf("%08x: got %v, want an error", bits, got)
		}
	}
}

func TestParseTarget(t *testing.T) {
	text := "01020304" + strings.Repeat("0", 54) + "ff"
	target, err := work.ParseTarget(text)
	if err != nil || target[0] != 0xff || target.Top() != 0x01020304 || target.String() != text {
		t.Errorf("got %v with top %08x, %v", target, target.Top(), err)
	}
	for _, bad := range []string{"", text[2:], text + "00", "g" + text[1:]} {
		if _, err := work.ParseTarget(bad); err == nil {
			t.Errorf("%q: no error", bad)
		}
	}
}

func TestMetByComparesAllBits(t *testing.T) {
	target := work.Target{0: 5, 30: 1}
	for hash, want := range map[[32]byte]bool{
		{0: 5, 30: 1}: true, {0: 6, 30: 1}: false, {0: 0xff, 29: 0xff}: true, {31: 1}: false,
	} {
		if target.MetBy(hash) != want {
			t.Errorf("%x: want %t", hash, want)
		}
	}
}

func TestDifficulty(t *testing.T) {
	if got := work.Difficulty([32]byte{25: 0xff, 26: 0xff}, 256); got != 65536 {
		t.Errorf("got %v, want 65536", got)
	}
}
