package simd

import (
	"encoding/binary"
	"math"
)

// erfTerms are the coefficients of formula 7.1.28 of Abramowitz and Stegun,
// highest power first: erfc(x) = p(x)^-16, within 3e-7.
var erfTerms = [...]float32{0.0000430638, 0.0002765672, 0.0001520143, 0.0092705272, 0.0422820123, 0.0705230784, 1}

// exp2Terms are the Taylor series of 2^x, highest power first: within 3e-6 for |x| <= 1/2.
var exp2Terms = [...]float32{0.0013333558, 0.0096181291, 0.0555041087, 0.2402265070, 0.6931471806, 1}

// exp2Floor keeps softmax weights clear of subnormal numbers, which are slow.
const exp2Floor = -60

func tileGo(c []float32, cRow int, a []float32, aRow, aStep int, b, bias []float32) {
	// Two rows by four lanes is the most that stays in scalar registers everywhere.
	for r := 0; r < Rows; r += 2 {
		for lane := 0; lane < Lanes; lane += 4 {
			p0, p1, p2, p3 := bias[r], bias[r], bias[r], bias[r]
			q0, q1, q2, q3 := bias[r+1], bias[r+1], bias[r+1], bias[r+1]
			for i, j := r*aRow, lane; j+4 <= len(b); i, j = i+aStep, j+Lanes {
				u, v, x := a[i], a[i+aRow], (*[4]float32)(b[j:j+4])
				p0, p1, p2, p3 = p0+u*x[0], p1+u*x[1], p2+u*x[2], p3+u*x[3]
				q0, q1, q2, q3 = q0+v*x[0], q1+v*x[1], q2+v*x[2], q3+v*x[3]
			}
			*(*[4]float32)(c[r*cRow+lane:]) = [4]float32{p0, p1, p2, p3}
			*(*[4]float32)(c[(r+1)*cRow+lane:]) = [4]float32{q0, q1, q2, q3}
		}
	}
}

func geluGo(x []float32) {
	t := &erfTerms
	for i, v := range x {
		size := math.Float32frombits(math.Float32bits(v) &^ (1 << 31))
		u := size * (1 / math.Sqrt2)
		p := (((((t[0]*u+t[1])*u+t[2])*u+t[3])*u+t[4])*u+t[5])*u + t[6]
		p *= p
		p *= p
		p *= p
		x[i] = 0.5 * (v + size - size/(p*p))
	}
}

func softmaxGo(x []float32, scale float32) {
	top := [Lanes]float32(x)
	for i, v := range x {
		top[i%Lanes] = max(top[i%Lanes], v)
	}
	var sum [Lanes]float32
	t := &exp2Terms
	for i, v := range x {
		e := max((v-top[i%Lanes])*scale, exp2Floor)
		whole := int32(e - 0.5)
		f := e - float32(whole)
		p := ((((t[0]*f+t[1])*f+t[2])*f+t[3])*f+t[4])*f + t[5]
		x[i] = p * math.Float32frombits(uint32(whole+127)<<23)
		sum[i%Lanes] += x[i]
	}
	for i := range x {
		x[i] /= sum[i%Lanes]
	}
}

func addNormGo(x, y, gain, bias []float32, epsilon float32) {
	x = x[:len(gain)*Lanes]
	n := float32(len(gain))
	var mean, spread [Lanes]float32
	for i := range x {
		x[i] += y[i]
		mean[i%Lanes] += x[i]
	}
	for lane := range mean {
		mean[lane] /= n
	}
	for i := range x {
		x[i] -= mean[i%Lanes]
		spread[i%Lanes] += x[i] * x[i]
	}
	for lane, s := range spread {
		spread[lane] = float32(1 / math.Sqrt(float64(s/n+epsilon)))
	}
	for i := range x {
		x[i] = x[i]*spread[i%Lanes]*gain[i/Lanes] + bias[i/Lanes]
	}
}

func widenGo(dst []float32, src []byte) {
	const infinity = 0x7c00
	for i := range dst {
		half := uint32(binary.LittleEndian.Uint16(src[2*i:]))
		bits := half&0x8000<<16 | half&0x7fff<<13
		if half&infinity == infinity {
			dst[i] = math.Float32frombits(bits | 0xff<<23)
		} else {
			// The product moves the exponent's bias from 15 to 127, for subnormals too.
			dst[i] = math.Float32frombits(bits) * 0x1p112
		}
	}
}

func dotInt8Go(a, b []byte) int32 {
	var sum int32
	for i, v := range a {
		sum += int32(int8(v)) * int32(int8(b[i]))
	}
	return sum
}
