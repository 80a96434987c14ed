//go:build !purego

#include "textflag.h"

// A row of a panel is 64 bytes: four registers. Each function has a twin in
// portable.go that shows the arithmetic. WORD encodes what Go's assembler lacks.

#define START(w, x, y, z) \
	VLD1R.P 4(R7), [w.S4]; \
	VMOV    w.B16, x.B16;  \
	VMOV    w.B16, y.B16;  \
	VMOV    w.B16, z.B16

#define STEP(row, tmp, w, x, y, z) \
	VLD1R.P (row)(R4), [tmp.S4];  \
	VFMLA   V24.S4, tmp.S4, w.S4; \
	VFMLA   V25.S4, tmp.S4, x.S4; \
	VFMLA   V26.S4, tmp.S4, y.S4; \
	VFMLA   V27.S4, tmp.S4, z.S4

#define STORE(w, x, y, z) \
	VST1 [w.S4, x.S4, y.S4, z.S4], (R0); \
	ADD  R1<<2, R0

// func tileNEON(c *float32, cRow int, a *float32, aRow, aStep int, b *float32, depth int, bias *float32)
TEXT ·tileNEON(SB), NOSPLIT, $0-64
	MOVD c+0(FP), R0
	MOVD cRow+8(FP), R1
	MOVD a+16(FP), R2
	MOVD aRow+24(FP), R3
	MOVD aStep+32(FP), R4
	MOVD b+40(FP), R5
	MOVD depth+48(FP), R6
	MOVD bias+56(FP), R7
	LSL  $2, R4
	ADD  R3<<2, R2, R8
	ADD  R3<<2, R8, R9
	ADD  R3<<2, R9, R10
	ADD  R3<<2, R10, R11
	ADD  R3<<2, R11, R12
	START(V0, V1, V2, V3)
	START(V4, V5, V6, V7)
	START(V8, V9, V10, V11)
	START(V12, V13, V14, V15)
	START(V16, V17, V18, V19)
	START(V20, V21, V22, V23)

loop:
	VLD1.P 64(R5), [V24.S4, V25.S4, V26.S4, V27.S4]
	STEP(R2, V28, V0, V1, V2, V3)
	STEP(R8, V29, V4, V5, V6, V7)
	STEP(R9, V30, V8, V9, V10, V11)
	STEP(R10, V31, V12, V13, V14, V15)
	STEP(R11, V28, V16, V17, V18, V19)
	STEP(R12, V29, V20, V21, V22, V23)
	SUBS   $1, R6
	BNE    loop

	STORE(V0, V1, V2, V3)
	STORE(V4, V5, V6, V7)
	STORE(V8, V9, V10, V11)
	STORE(V12, V13, V14, V15)
	STORE(V16, V17, V18, V19)
	STORE(V20, V21, V22, V23)
	RET

// func widenNEON(dst *float32, src *byte, n int)
TEXT ·widenNEON(SB), NOSPLIT, $0-24
	MOVD dst+0(FP), R0
	MOVD src+8(FP), R1
	MOVD n+16(FP), R2

loop:
	VLD1.P 16(R1), [V0.B16]
	WORD   $0x0e217801            // fcvtl  v1.4s, v0.4h
	WORD   $0x4e217802            // fcvtl2 v2.4s, v0.8h
	VST1.P [V1.S4, V2.S4], 32(R0)
	SUBS   $8, R2
	BNE    loop
	RET

// func dotInt8NEON(a, b *byte, n int) int32
TEXT ·dotInt8NEON(SB), NOSPLIT, $0-28
	MOVD a+0(FP), R0
	MOVD b+8(FP), R1
	MOVD n+16(FP), R2
	VEOR V3.B16, V3.B16, V3.B16

loop:
	VLD1.P 16(R0), [V0.B16]
	VLD1.P 16(R1), [V1.B16]
	WORD   $0x0e21c002      // smull  v2.8h, v0.8b, v1.8b
	WORD   $0x4e218002      // smlal2 v2.8h, v0.16b, v1.16b
	WORD   $0x4e606843      // sadalp v3.4s, v2.8h
	SUBS   $16, R2
	BNE    loop

	VADDV V3.S4, V3
	VMOV  V3.S[0], R0
	MOVW  R0, ret+24(FP)
	RET
