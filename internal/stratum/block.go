package stratum

import (
	"bytes"
	"encoding/binary"

	"adit/internal/algo"
)

// height reads the block's height from the first push of the coinbase script (BIP 34), or returns 0.
func (n notice) height() uint32 {
	// The coinbase spends no output: a zero hash and the index -1. Before that, coins differ.
	noOutput := append(make([]byte, 32), 0xff, 0xff, 0xff, 0xff)
	_, rest, _ := bytes.Cut(n.coinbase1, noOutput)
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

// networkDifficulty is that of the target in nbits, or 0 if nbits is malformed.
func (n notice) networkDifficulty() float64 {
	target, err := algo.TargetForBits(binary.BigEndian.Uint32(n.bits[:]))
	if err != nil {
		return 0
	}
	return algo.Difficulty(target, 1)
}
