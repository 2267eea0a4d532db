package dialect

import (
	"bytes"
	"encoding/binary"
)

// coinbaseHeight reads the block's height from the first push of the coinbase script (BIP 34), or returns 0.
func coinbaseHeight(coinbase []byte) uint32 {
	// The coinbase spends no output: a zero hash and the index -1. Before that, coins differ.
	noOutput := append(make([]byte, 32), 0xff, 0xff, 0xff, 0xff)
	_, rest, _ := bytes.Cut(coinbase, noOutput)
	if len(rest) < 2 {
		return 0
	}
	const op1, op16 = 0x51, 0x60
	op, data := rest[1], rest[2:] // after the script's length
	if op >= op1 && op <= op16 {
		return uint32(op-op1) + 1
	}
	var height [4]byte
	if int(op) <= min(len(height), len(data)) {
		copy(height[:], data[:op])
	}
	return binary.LittleEndian.Uint32(height[:])
}
