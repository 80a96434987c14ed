// Package simd holds the inner loops of the sentence model: in assembly for
// amd64 (AVX2 and FMA) and arm64 (NEON), and in plain Go for everything else.
//
// Activations are kept in panels. A panel is a run of rows, one for each
// feature, and a row holds that feature for [Lanes] tokens. With tokens along
// the vector lanes, weights are only ever broadcast, so they are used as the
// file stores them. No operation mixes lanes, so a token's result does not
// depend on its neighbours.
package simd

const (
	// Lanes is the number of tokens in a panel.
	Lanes = 16
	// Rows is the number of output rows that one call of [Tile] computes.
	Rows = 6
)

// Tile multiplies [Rows] rows of the matrix a by the panel b:
//
//	c[r*cRow+lane] = bias[r] + sum over k of a[r*aRow+k*aStep] * b[k*Lanes+lane]
//
// The panel must not be empty.
func Tile(c []float32, cRow int, a []float32, aRow, aStep int, b, bias []float32) {
	depth := len(b) / Lanes
	_, _, _, _ = c[(Rows-1)*cRow+Lanes-1], a[(Rows-1)*aRow+(depth-1)*aStep], b[Lanes-1], bias[Rows-1]
	tile(c, cRow, a, aRow, aStep, b, bias)
}

// GELU applies the Gaussian error linear unit to the panel x, in place.
func GELU(x []float32) {
	_ = x[Lanes-1]
	gelu(x)
}

// Softmax replaces each lane of the panel x by the softmax of scale times that lane.
func Softmax(x []float32, scale float32) {
	const log2e = 1.4426950408889634
	_ = x[Lanes-1]
	softmax(x, scale*log2e)
}

// AddNorm replaces each lane of the panel x by the layer normalization of x+y.
// gain and bias have one value for each row.
func AddNorm(x, y, gain, bias []float32, epsilon float32) {
	last := len(gain)*Lanes - 1
	_, _, _ = x[last], y[last], bias[len(gain)-1]
	addNorm(x, y, gain, bias, epsilon)
}

// Widen fills dst from the little-endian IEEE half-precision numbers in src.
func Widen(dst []float32, src []byte) {
	bulk := len(dst) &^ 7
	if bulk > 0 {
		widen(dst[:bulk], src[:2*bulk:len(src)])
	}
	widenGo(dst[bulk:], src[2*bulk:])
}

// DotInt8 returns the dot product of a and the start of b, both read as
// signed bytes from -127 to 127.
func DotInt8(a, b []byte) int32 {
	b = b[:len(a):len(b)]
	bulk := len(a) &^ 31
	sum := dotInt8Go(a[bulk:], b[bulk:])
	if bulk > 0 {
		sum += dotInt8(a[:bulk], b)
	}
	return sum
}
