//go:build !purego

#include "textflag.h"

// A row of a panel is 64 bytes: two registers. Each function has a twin in
// portable.go that shows the arithmetic.

DATA half<>+0(SB)/4, $0.5
GLOBL half<>(SB), RODATA|NOPTR, $4
DATA one<>+0(SB)/4, $1.0
GLOBL one<>(SB), RODATA|NOPTR, $4
DATA rootHalf<>+0(SB)/4, $0.70710678
GLOBL rootHalf<>(SB), RODATA|NOPTR, $4
DATA magnitude<>+0(SB)/4, $0x7fffffff
GLOBL magnitude<>(SB), RODATA|NOPTR, $4

#define START(offset, lo, hi) \
	VBROADCASTSS offset(AX), lo; \
	VMOVAPS      lo, hi

#define STEP(weight, tmp, lo, hi) \
	VBROADCASTSS weight, tmp;  \
	VFMADD231PS  Y12, tmp, lo; \
	VFMADD231PS  Y13, tmp, hi

#define STORE(lo, hi) \
	VMOVUPS lo, (DI);   \
	VMOVUPS hi, 32(DI); \
	ADDQ    R11, DI

// func tileAVX2(c *float32, cRow int, a *float32, aRow, aStep int, b *float32, depth int, bias *float32)
TEXT ·tileAVX2(SB), NOSPLIT, $0-64
	MOVQ c+0(FP), DI
	MOVQ cRow+8(FP), R11
	MOVQ a+16(FP), SI
	MOVQ aRow+24(FP), DX
	MOVQ aStep+32(FP), R9
	MOVQ b+40(FP), BX
	MOVQ depth+48(FP), CX
	MOVQ bias+56(FP), AX
	SHLQ $2, R11
	SHLQ $2, DX
	SHLQ $2, R9
	LEAQ (DX)(DX*2), R12
	LEAQ (SI)(R12*1), R8  // the fourth row
	LEAQ (SI)(R12*2), R10 // the next tile's weights, fetched while this one is computed
	START(0, Y0, Y1)
	START(4, Y2, Y3)
	START(8, Y4, Y5)
	START(12, Y6, Y7)
	START(16, Y8, Y9)
	START(20, Y10, Y11)
	PCALIGN $32

loop:
	VMOVUPS    (BX), Y12
	VMOVUPS    32(BX), Y13
	STEP((SI), Y14, Y0, Y1)
	STEP((SI)(DX*1), Y15, Y2, Y3)
	STEP((SI)(DX*2), Y14, Y4, Y5)
	STEP((R8), Y15, Y6, Y7)
	STEP((R8)(DX*1), Y14, Y8, Y9)
	STEP((R8)(DX*2), Y15, Y10, Y11)
	PREFETCHT1 (R10)
	ADDQ       $24, R10
	ADDQ       $64, BX
	ADDQ       R9, SI
	ADDQ       R9, R8
	DECQ       CX
	JNZ        loop

	STORE(Y0, Y1)
	STORE(Y2, Y3)
	STORE(Y4, Y5)
	STORE(Y6, Y7)
	STORE(Y8, Y9)
	STORE(Y10, Y11)
	VZEROUPPER
	RET

// func geluAVX2(x *float32, rows int, terms *float32)
TEXT ·geluAVX2(SB), NOSPLIT, $0-24
	MOVQ         x+0(FP), DI
	MOVQ         rows+8(FP), CX
	MOVQ         terms+16(FP), AX
	ADDQ         CX, CX
	VBROADCASTSS (AX), Y4
	VBROADCASTSS 4(AX), Y5
	VBROADCASTSS 8(AX), Y6
	VBROADCASTSS 12(AX), Y7
	VBROADCASTSS 16(AX), Y8
	VBROADCASTSS 20(AX), Y9
	VBROADCASTSS 24(AX), Y10
	VBROADCASTSS magnitude<>(SB), Y11
	VBROADCASTSS rootHalf<>(SB), Y12
	VBROADCASTSS half<>(SB), Y13

loop:
	VMOVUPS     (DI), Y0
	VANDPS      Y11, Y0, Y1
	VMULPS      Y12, Y1, Y2
	VMOVAPS     Y4, Y3
	VFMADD213PS Y5, Y2, Y3
	VFMADD213PS Y6, Y2, Y3
	VFMADD213PS Y7, Y2, Y3
	VFMADD213PS Y8, Y2, Y3
	VFMADD213PS Y9, Y2, Y3
	VFMADD213PS Y10, Y2, Y3
	VMULPS      Y3, Y3, Y3
	VMULPS      Y3, Y3, Y3
	VMULPS      Y3, Y3, Y3
	VMULPS      Y3, Y3, Y3
	VDIVPS      Y3, Y1, Y3
	VADDPS      Y1, Y0, Y0
	VSUBPS      Y3, Y0, Y0
	VMULPS      Y13, Y0, Y0
	VMOVUPS     Y0, (DI)
	ADDQ        $32, DI
	DECQ        CX
	JNZ         loop
	VZEROUPPER
	RET

#define EXP2(place, top, sum) \
	VMOVUPS     place, Y0;   \
	VSUBPS      top, Y0, Y0; \
	VMULPS      Y14, Y0, Y0; \
	VMAXPS      Y0, Y15, Y0; \
	VCVTPS2DQ   Y0, Y1;      \
	VCVTDQ2PS   Y1, Y2;      \
	VSUBPS      Y2, Y0, Y0;  \
	VMOVAPS     Y8, Y2;      \
	VFMADD213PS Y9, Y0, Y2;  \
	VFMADD213PS Y10, Y0, Y2; \
	VFMADD213PS Y11, Y0, Y2; \
	VFMADD213PS Y12, Y0, Y2; \
	VFMADD213PS Y13, Y0, Y2; \
	VPSLLD      $23, Y1, Y1; \
	VPADDD      Y1, Y2, Y2;  \
	VMOVUPS     Y2, place;   \
	VADDPS      Y2, sum, sum

#define NEXT(label) \
	ADDQ $64, AX; \
	CMPQ AX, CX;  \
	JB   label;   \
	XORL AX, AX

// func softmaxAVX2(x *float32, rows int, terms *float32, scale, floor float32)
TEXT ·softmaxAVX2(SB), NOSPLIT, $0-32
	MOVQ         x+0(FP), DI
	MOVQ         rows+8(FP), CX
	MOVQ         terms+16(FP), SI
	SHLQ         $6, CX
	XORL         AX, AX
	VBROADCASTSS (SI), Y8
	VBROADCASTSS 4(SI), Y9
	VBROADCASTSS 8(SI), Y10
	VBROADCASTSS 12(SI), Y11
	VBROADCASTSS 16(SI), Y12
	VBROADCASTSS 20(SI), Y13
	VBROADCASTSS scale+24(FP), Y14
	VBROADCASTSS floor+28(FP), Y15
	VMOVUPS      (DI), Y4
	VMOVUPS      32(DI), Y5
	VXORPS       Y6, Y6, Y6
	VXORPS       Y7, Y7, Y7

top:
	VMAXPS (DI)(AX*1), Y4, Y4
	VMAXPS 32(DI)(AX*1), Y5, Y5
	NEXT(top)

exp:
	EXP2((DI)(AX*1), Y4, Y6)
	EXP2(32(DI)(AX*1), Y5, Y7)
	NEXT(exp)
	VDIVPS Y6, Y13, Y6 // the last term is 1
	VDIVPS Y7, Y13, Y7

divide:
	VMULPS  (DI)(AX*1), Y6, Y0
	VMULPS  32(DI)(AX*1), Y7, Y1
	VMOVUPS Y0, (DI)(AX*1)
	VMOVUPS Y1, 32(DI)(AX*1)
	NEXT(divide)
	VZEROUPPER
	RET

#define ADD(offset, sum) \
	VMOVUPS offset(DI)(AX*1), Y0;     \
	VADDPS  offset(SI)(AX*1), Y0, Y0; \
	VMOVUPS Y0, offset(DI)(AX*1);     \
	VADDPS  Y0, sum, sum

#define CENTRE(offset, mean, sum) \
	VMOVUPS     offset(DI)(AX*1), Y0; \
	VSUBPS      mean, Y0, Y0;         \
	VMOVUPS     Y0, offset(DI)(AX*1); \
	VFMADD231PS Y0, Y0, sum

#define INVERSE_DEVIATION(sum) \
	VDIVPS  Y8, sum, sum; \
	VADDPS  Y9, sum, sum; \
	VSQRTPS sum, sum;     \
	VDIVPS  sum, Y10, sum

#define SCALE(offset, factor) \
	VMULPS      offset(DI)(AX*1), factor, Y0; \
	VFMADD213PS Y3, Y2, Y0;                   \
	VMOVUPS     Y0, offset(DI)(AX*1)

// func addNormAVX2(x, y, gain, bias *float32, rows int, count, epsilon float32)
TEXT ·addNormAVX2(SB), NOSPLIT, $0-48
	MOVQ         x+0(FP), DI
	MOVQ         y+8(FP), SI
	MOVQ         gain+16(FP), R8
	MOVQ         bias+24(FP), R9
	MOVQ         rows+32(FP), CX
	VBROADCASTSS count+40(FP), Y8
	VBROADCASTSS epsilon+44(FP), Y9
	VBROADCASTSS one<>(SB), Y10
	SHLQ         $6, CX
	XORL         AX, AX
	VXORPS       Y4, Y4, Y4
	VXORPS       Y5, Y5, Y5
	VXORPS       Y6, Y6, Y6
	VXORPS       Y7, Y7, Y7

add:
	ADD(0, Y4)
	ADD(32, Y5)
	NEXT(add)
	VDIVPS Y8, Y4, Y4
	VDIVPS Y8, Y5, Y5

centre:
	CENTRE(0, Y4, Y6)
	CENTRE(32, Y5, Y7)
	NEXT(centre)
	INVERSE_DEVIATION(Y6)
	INVERSE_DEVIATION(Y7)

scale:
	VBROADCASTSS (R8), Y2
	VBROADCASTSS (R9), Y3
	SCALE(0, Y6)
	SCALE(32, Y7)
	ADDQ         $4, R8
	ADDQ         $4, R9
	NEXT(scale)
	VZEROUPPER
	RET

// func widenAVX2(dst *float32, src *byte, n int)
TEXT ·widenAVX2(SB), NOSPLIT, $0-24
	MOVQ dst+0(FP), DI
	MOVQ src+8(FP), SI
	MOVQ n+16(FP), CX
	XORL AX, AX

loop:
	VCVTPH2PS (SI)(AX*2), Y0
	VMOVUPS   Y0, (DI)(AX*4)
	ADDQ      $8, AX
	CMPQ      AX, CX
	JB        loop
	VZEROUPPER
	RET

// func dotInt8AVX2(a, b *byte, n int) int32
TEXT ·dotInt8AVX2(SB), NOSPLIT, $0-28
	MOVQ     a+0(FP), DI
	MOVQ     b+8(FP), SI
	MOVQ     n+16(FP), CX
	XORL     AX, AX
	VPXOR    Y0, Y0, Y0
	VPCMPEQW Y3, Y3, Y3
	VPSRLW   $15, Y3, Y3

loop:
	// VPMADDUBSW wants one side unsigned, so a's signs move over to b.
	VMOVDQU    (DI)(AX*1), Y1
	VMOVDQU    (SI)(AX*1), Y2
	VPSIGNB    Y1, Y2, Y2
	VPABSB     Y1, Y1
	VPMADDUBSW Y2, Y1, Y1
	VPMADDWD   Y3, Y1, Y1
	VPADDD     Y1, Y0, Y0
	ADDQ       $32, AX
	CMPQ       AX, CX
	JB         loop

	VEXTRACTI128 $1, Y0, X1
	VPADDD       X1, X0, X0
	VPHADDD      X0, X0, X0
	VPHADDD      X0, X0, X0
	VMOVD        X0, AX
	MOVL         AX, ret+24(FP)
	VZEROUPPER
	RET
