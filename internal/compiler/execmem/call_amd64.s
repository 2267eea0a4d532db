#include "go_asm.h"
#include "textflag.h"

// func call(code *byte, args *Args)
TEXT ·call(SB), NOSPLIT|NOFRAME, $0-16
	MOVQ args+8(FP), AX
	MOVQ Args_Memory(AX), DI
	MOVQ Args_Frame(AX), SI
	MOVQ Args_Pool(AX), DX
	MOVQ Args_In(AX), R8
	MOVQ Args_Out(AX), R9
	MOVQ Args_First(AX), CX
	MOVQ Args_Trips(AX), R13
	MOVQ Args_End(AX), R15
	MOVQ code+0(FP), AX
	JMP  AX
