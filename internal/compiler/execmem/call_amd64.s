#include "go_asm.h"
#include "textflag.h"

// func call(code *byte, args *Args)
TEXT ·call(SB), NOSPLIT|NOFRAME, $0-16
	MOVQ args+8(FP), AX
	MOVQ Args_DI(AX), DI
	MOVQ Args_SI(AX), SI
	MOVQ Args_DX(AX), DX
	MOVQ Args_R8(AX), R8
	MOVQ Args_R9(AX), R9
	MOVQ Args_CX(AX), CX
	MOVQ Args_R13(AX), R13
	MOVQ Args_R15(AX), R15
	MOVQ code+0(FP), AX
	JMP  AX
