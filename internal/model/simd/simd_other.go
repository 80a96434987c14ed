//go:build !(amd64 || arm64) || purego

package simd

func tile(c []float32, cRow int, a []float32, aRow, aStep int, b, bias []float32) {
	tileGo(c, cRow, a, aRow, aStep, b, bias)
}

func widen(dst []float32, src []byte) { widenGo(dst, src) }

func dotInt8(a, b []byte) int32 { return dotInt8Go(a, b) }
