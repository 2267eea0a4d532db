package dialect

import (
	"encoding/hex"
	"strings"
	"testing"
)

func TestHeightInEveryEncoding(t *testing.T) {
	for script, want := range map[string]uint32{
		"0951": 1, "0960": 16, "090111": 17, "09028000": 128, "090340d10c": 840000, "090400000001": 1 << 24,
		"": 0, "090340": 0, "09080102030405060708": 0,
	} {
		coinbase, _ := hex.DecodeString("0100000001" + strings.Repeat("00", 32) + "ffffffff" + script)
		if got := coinbaseHeight(coinbase); got != want {
			t.Errorf("script %s: height %d, want %d", script, got, want)
		}
	}
}
