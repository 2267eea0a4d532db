#include "go_asm.h"
#include "textflag.h"

// func call(code *byte, args *Args)
TEXT ·call(SB), NOSPLIT|NOFRAME, $0-16
	MOVD args+8(FP), R8
	MOVD Args_Memory(R8), R0
	MOVD Args_Frame(R8), R1
	MOVD Args_Pool(R8), R2
	MOVD Args_In(R8), R3
	MOVD Args_Out(R8), R4
	MOVD Args_First(R8), R5
	MOVD Args_End(R8), R6
	MOVD Args_Trips(R8), R7
	MOVD code+0(FP), R8
	ISB  $15 // another core may have written the code
	JMP  (R8)
