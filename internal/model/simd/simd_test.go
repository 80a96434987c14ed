package simd

import (
	"encoding/binary"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// Each test checks the path that this processor takes and the portable one
// against the same plain formula in double precision.

func noise(n int, size float64) []float32 {
	random := rand.New(rand.NewPCG(uint64(n), 1))
	x := make([]float32, n)
	for i := range x {
		x[i] = float32(random.NormFloat64() * size)
	}
	return x
}

// agree applies both paths to copies of x.
func agree(t *testing.T, x []float32, want []float64, tolerance float64, native, portable func([]float32)) {
	t.Helper()
	for name, apply := range map[string]func([]float32){"native": native, "portable": portable} {
		got := append(slices.Clone(x), 42)
		apply(got[:len(x)])
		for i, w := range append(slices.Clone(want), 42) {
			if !(math.Abs(float64(got[i])-w) <= tolerance*max(1, math.Abs(w))) {
				t.Fatalf("%s path: value %d of %d is %v, want %v", name, i, len(x), got[i], w)
			}
		}
	}
}

func TestTile(t *testing.T) {
	for _, c := range []struct{ depth, cRow, aRow, aStep int }{{1, 16, 1, 1}, {7, 16, 7, 1}, {384, 48, 400, 1}, {33, 16, 1, 80}} {
		a, b, bias := noise((Rows-1)*c.aRow+(c.depth-1)*c.aStep+1, 1), noise(c.depth*Lanes, 1), noise(Rows, 2)
		out := make([]float32, (Rows-1)*c.cRow+Lanes)
		want := make([]float64, len(out))
		for r := range Rows {
			for lane := range Lanes {
				sum := float64(bias[r])
				for k := range c.depth {
					sum += float64(a[r*c.aRow+k*c.aStep]) * float64(b[k*Lanes+lane])
				}
				want[r*c.cRow+lane] = sum
			}
		}
		agree(t, out, want, 1e-4,
			func(out []float32) { Tile(out, c.cRow, a, c.aRow, c.aStep, b, bias) },
			func(out []float32) { tileGo(out, c.cRow, a, c.aRow, c.aStep, b, bias) })
	}
}

func TestTileChecksBounds(t *testing.T) {
	defer func() {
		if recover() == nil {
			t.Error("a matrix that is one number short was accepted")
		}
	}()
	Tile(noise(Rows*Lanes, 1), Lanes, noise(Rows*4-1, 1), 4, 1, noise(4*Lanes, 1), noise(Rows, 1))
}

func TestGELU(t *testing.T) {
	x := noise(100*Lanes, 3)
	copy(x, []float32{0, 1e-20, 30, -30, 1e20, -1e20})
	want := make([]float64, len(x))
	for i, v := range x {
		want[i] = float64(v) / 2 * (1 + math.Erf(float64(v)/math.Sqrt2))
	}
	agree(t, x, want, 5e-6, GELU, geluGo)
}

func TestSoftmax(t *testing.T) {
	const scale = 0.25
	for rows, size := range map[int]float64{1: 1, 5: 10, 300: 10, 9: 1000} {
		x := noise(rows*Lanes, size)
		want := make([]float64, len(x))
		for i := range x {
			var sum float64
			for j := i % Lanes; j < len(x); j += Lanes {
				sum += math.Exp(scale * (float64(x[j]) - float64(x[i])))
			}
			want[i] = 1 / sum
		}
		agree(t, x, want, 1e-5, func(x []float32) { Softmax(x, scale) }, func(x []float32) { softmaxGo(x, scale*math.Log2E) })
	}
}

func TestAddNorm(t *testing.T) {
	const epsilon = 0.01
	for _, rows := range []int{1, 7, 384} {
		x, y, gain, bias := noise(rows*Lanes, 2), noise(rows*Lanes+1, 1), noise(rows, 1), noise(rows+1, 1)
		want := make([]float64, len(x))
		for i := range x {
			var mean, square float64
			for j := i % Lanes; j < len(x); j += Lanes {
				v := float64(x[j] + y[j])
				mean, square = mean+v/float64(rows), square+v*v/float64(rows)
			}
			want[i] = (float64(x[i]+y[i])-mean)/math.Sqrt(square-mean*mean+epsilon)*float64(gain[i/Lanes]) + float64(bias[i/Lanes])
		}
		agree(t, x, want, 1e-5,
			func(x []float32) { AddNorm(x, y, gain, bias, epsilon) },
			func(x []float32) { addNormGo(x, y, gain, bias, epsilon) })
	}
}

func TestWiden(t *testing.T) {
	known := map[uint16]float64{0: 0, 0x3c00: 1, 0xc000: -2, 0x7bff: 65504, 1: 0x1p-24, 0xfc00: math.Inf(-1)}
	var src []byte
	const count = 1<<16 - 3 // leaves a remainder for the portable loop
	for half := range uint16(count) {
		src = binary.LittleEndian.AppendUint16(src, half)
	}
	native, portable := make([]float32, count), make([]float32, count)
	Widen(native, src)
	widenGo(portable, src)
	if slices.Compare(native, portable) != 0 {
		t.Error("the paths differ")
	}
	for half, want := range known {
		if float64(native[half]) != want {
			t.Errorf("%#04x is %v, want %v", half, native[half], want)
		}
	}
}

func TestDotInt8(t *testing.T) {
	for _, n := range []int{0, 5, 32, 56, 384} {
		for _, size := range []float64{40, 1e6} { // the second is all extremes
			a, b := make([]byte, n), make([]byte, n)
			var want int32
			for i, x := 0, noise(2*n, size); i < n; i++ {
				u, v := int8(max(-127, min(127, x[i]))), int8(max(-127, min(127, x[n+i])))
				a[i], b[i], want = byte(u), byte(v), want+int32(u)*int32(v)
			}
			if native, portable := DotInt8(a, b), dotInt8Go(a, b); native != want || portable != want {
				t.Errorf("%d bytes: native %d, portable %d, want %d", n, native, portable, want)
			}
		}
	}
}

func BenchmarkTile(b *testing.B) {
	const depth = 384
	c, a, panel, bias := noise(Rows*Lanes, 1), noise(Rows*depth, 1), noise(depth*Lanes, 1), noise(Rows, 1)
	for name, tile := range map[string]func([]float32, int, []float32, int, int, []float32, []float32){"native": Tile, "portable": tileGo} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				tile(c, Lanes, a, depth, 1, panel, bias)
			}
			b.ReportMetric(2*Rows*Lanes*depth*float64(b.N)/b.Elapsed().Seconds()/1e9, "GFLOPS")
		})
	}
}
