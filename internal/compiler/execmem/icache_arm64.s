//go:build !darwin && !windows

#include "textflag.h"

// func flushInstructions(memory []byte)
TEXT ·flushInstructions(SB), NOSPLIT|NOFRAME, $0-24
	MOVD memory_base+0(FP), R0
	MOVD memory_len+8(FP), R1
	ADD  R0, R1

	// The Cache Type Register has log2 of the words in each cache's shortest line.
	MRS  CTR_EL0, R2
	MOVD $4, R3
	UBFX $16, R2, $4, R4
	LSL  R4, R3, R4
	AND  $15, R2
	LSL  R2, R3

	MOVD R0, R2

data:
	DC   CVAU, R2
	ADD  R4, R2
	CMP  R1, R2
	BLO  data
	DSB  $11 // ISH

instructions:
	WORD $0xd50b7520 // IC IVAU, R0
	ADD  R3, R0
	CMP  R1, R0
	BLO  instructions
	DSB  $11
	RET
