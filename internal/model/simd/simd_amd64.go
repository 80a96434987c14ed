//go:build !purego

package simd

import "golang.org/x/sys/cpu"

// Every processor with these two also has F16C.
var hasAVX2 = cpu.X86.HasAVX2 && cpu.X86.HasFMA

func tile(c []float32, cRow int, a []float32, aRow, aStep int, b, bias []float32) {
	if hasAVX2 {
		tileAVX2(&c[0], cRow, &a[0], aRow, aStep, &b[0], len(b)/Lanes, &bias[0])
	} else {
		tileGo(c, cRow, a, aRow, aStep, b, bias)
	}
}

func gelu(x []float32) {
	if hasAVX2 {
		geluAVX2(&x[0], len(x)/Lanes, &erfTerms[0])
	} else {
		geluGo(x)
	}
}

func softmax(x []float32, scale float32) {
	if hasAVX2 {
		softmaxAVX2(&x[0], len(x)/Lanes, &exp2Terms[0], scale, exp2Floor)
	} else {
		softmaxGo(x, scale)
	}
}

func addNorm(x, y, gain, bias []float32, epsilon float32) {
	if hasAVX2 {
		addNormAVX2(&x[0], &y[0], &gain[0], &bias[0], len(gain), float32(len(gain)), epsilon)
	} else {
		addNormGo(x, y, gain, bias, epsilon)
	}
}

func widen(dst []float32, src []byte) {
	if hasAVX2 {
		widenAVX2(&dst[0], &src[0], len(dst))
	} else {
		widenGo(dst, src)
	}
}

func dotInt8(a, b []byte) int32 {
	if hasAVX2 {
		return dotInt8AVX2(&a[0], &b[0], len(a))
	}
	return dotInt8Go(a, b)
}

//go:noescape
func tileAVX2(c *float32, cRow int, a *float32, aRow, aStep int, b *float32, depth int, bias *float32)

//go:noescape
func geluAVX2(x *float32, rows int, terms *float32)

//go:noescape
func softmaxAVX2(x *float32, rows int, terms *float32, scale, floor float32)

//go:noescape
func addNormAVX2(x, y, gain, bias *float32, rows int, count, epsilon float32)

//go:noescape
func widenAVX2(dst *float32, src *byte, n int)

//go:noescape
func dotInt8AVX2(a, b *byte, n int) int32
