package model

import (
	"encoding/binary"
	"math"

	"github.com/plugins/plugins/internal/model/simd"
)

// Dot returns the dot product of two vectors of one length: for those of
// [Model.Embed], their cosine. To compare many, see [Similarity].
func Dot(a, b []float32) float32 {
	var sum float32
	for i, v := range a {
		sum += v * b[i]
	}
	return sum
}

// PackedSize is the length of what [Pack] returns.
func PackedSize(dimensions int) int { return 4 + dimensions }

// Pack returns the form of v for storing and scanning: a little-endian float32
// scale, then a signed byte for each dimension.
func Pack(v []float32) []byte {
	var peak float32
	for _, x := range v {
		peak = max(peak, x, -x)
	}
	packed := make([]byte, PackedSize(len(v)))
	if peak == 0 {
		return packed
	}
	binary.LittleEndian.PutUint32(packed, math.Float32bits(peak/127))
	for i, x := range v {
		packed[4+i] = byte(int8(math.Round(float64(x / peak * 127))))
	}
	return packed
}

// Blend returns the packed unit vector along a + weight*b, for packed a and b.
func Blend(a, b []byte, weight float32) []byte {
	sum := make([]float32, len(a)-4)
	scaleA, scaleB := scale(a), weight*scale(b)
	for i := range sum {
		sum[i] = scaleA*float32(int8(a[4+i])) + scaleB*float32(int8(b[4+i]))
	}
	if length := float32(math.Sqrt(float64(Dot(sum, sum)))); length > 0 {
		for i := range sum {
			sum[i] /= length
		}
	}
	return Pack(sum)
}

func scale(packed []byte) float32 { return math.Float32frombits(binary.LittleEndian.Uint32(packed)) }

// Similarity returns the dot product of two packed vectors of one length. For
// unit vectors it is within about 0.002 of [Dot].
func Similarity(a, b []byte) float32 {
	return scale(a) * scale(b) * float32(simd.DotInt8(a[4:], b[4:]))
}
