//go:build !purego

package simd

func tile(c []float32, cRow int, a []float32, aRow, aStep int, b, bias []float32) {
	tileNEON(&c[0], cRow, &a[0], aRow, aStep, &b[0], len(b)/Lanes, &bias[0])
}

func widen(dst []float32, src []byte) { widenNEON(&dst[0], &src[0], len(dst)) }

func dotInt8(a, b []byte) int32 { return dotInt8NEON(&a[0], &b[0], len(a)) }

//go:noescape
func tileNEON(c *float32, cRow int, a *float32, aRow, aStep int, b *float32, depth int, bias *float32)

//go:noescape
func widenNEON(dst *float32, src *byte, n int)

//go:noescape
func dotInt8NEON(a, b *byte, n int) int32
