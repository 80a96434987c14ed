package model

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"unsafe"

	"github.com/plugins/plugins/internal/model/simd"
)

// tensorFile is a parsed safetensors file. Its methods keep the first error,
// so that a caller takes many tensors and checks once.
type tensorFile struct {
	entries map[string]tensorEntry
	data    []byte
	samples []byte // a little of each tensor taken, to tell models apart
	err     error
}

type tensorEntry struct {
	Type    string   `json:"dtype"`
	Shape   []int    `json:"shape"`
	Offsets [2]int64 `json:"data_offsets"`
}

// parseTensors reads the header: its length in eight bytes, then JSON.
func parseTensors(data []byte) (*tensorFile, error) {
	if bytes.HasPrefix(data, []byte("version https://git-lfs")) {
		return nil, errors.New("it is a Git LFS pointer, not the weights; run: git lfs pull")
	}
	if len(data) < 8 || binary.LittleEndian.Uint64(data) > uint64(min(len(data)-8, maxTextBytes)) {
		return nil, errors.New("it is cut short or not a safetensors file")
	}
	end := 8 + binary.LittleEndian.Uint64(data)
	f := &tensorFile{data: data[end:]}
	// The copy keeps a fault in the mapping out of the decoder.
	if err := json.Unmarshal(bytes.Clone(data[8:end]), &f.entries); err != nil {
		return nil, fmt.Errorf("damaged header: %w", err)
	}
	for _, e := range f.entries {
		if e.Offsets[0] < 0 || e.Offsets[0] > e.Offsets[1] {
			return nil, errors.New("damaged header: a tensor has impossible offsets")
		}
		if e.Offsets[1] > int64(len(f.data)) {
			return nil, fmt.Errorf("it is cut short at %d bytes", len(data))
		}
	}
	return f, nil
}

// tensor returns the tensor of that name, which must have the given shape.
func (f *tensorFile) tensor(name string, shape ...int) tensor {
	if f.err != nil {
		return tensor{}
	}
	e, ok := f.entries[name]
	if !ok {
		// A model saved with a task's head keeps the encoder under this prefix.
		e, ok = f.entries["bert."+name]
	}
	t := tensor{data: f.data[e.Offsets[0]:e.Offsets[1]], kind: e.Type}
	size := float64(t.width()) // as a float, it cannot wrap around
	for _, n := range shape {
		size *= float64(n)
	}
	switch {
	case !ok:
		f.err = fmt.Errorf("the tensor %s is missing", name)
	case !slices.Contains([]string{"F32", "F16", "BF16"}, e.Type):
		f.err = unsupported("the number type %q", "F32, F16 or BF16", e.Type)
	case !slices.Equal(e.Shape, shape):
		f.err = fmt.Errorf("the tensor %s has the shape %v, but %s calls for %v", name, e.Shape, configFile, shape)
	case size != float64(len(t.data)):
		f.err = fmt.Errorf("the tensor %s has %d bytes, which does not fit its shape", name, len(t.data))
	default:
		f.samples = append(f.samples, t.data[len(t.data)/2:][:min(64, len(t.data)/2)]...)
		return t
	}
	return tensor{}
}

// vector returns the n numbers of a tensor with one dimension.
func (f *tensorFile) vector(name string, n int) []float32 {
	t := f.tensor(name, n)
	if f.err != nil {
		return nil
	}
	return t.floats(0, n, new([]float32))
}

// tensor is a run of little-endian numbers in the mapped file.
type tensor struct {
	data []byte
	kind string
}

func (t tensor) width() int {
	if t.kind == "F32" {
		return 4
	}
	return 2
}

// floats returns n numbers, starting at the given one: straight from the file
// where the processor can use them so, and otherwise converted into *scratch,
// which grows as needed.
func (t tensor) floats(start, n int, scratch *[]float32) []float32 {
	src := t.data[start*t.width() : (start+n)*t.width()]
	first := unsafe.Pointer(&src[0])
	if t.kind == "F32" && uintptr(first)%4 == 0 && binary.NativeEndian.Uint16([]byte{1, 0}) == 1 {
		return unsafe.Slice((*float32)(first), n)
	}
	dst := slices.Grow((*scratch)[:0], n)[:n]
	*scratch = dst
	switch t.kind {
	case "F16":
		simd.Widen(dst, src)
	case "BF16":
		for i := range dst {
			dst[i] = math.Float32frombits(uint32(binary.LittleEndian.Uint16(src[2*i:])) << 16)
		}
	default:
		for i := range dst {
			dst[i] = math.Float32frombits(binary.LittleEndian.Uint32(src[4*i:]))
		}
	}
	return dst
}
