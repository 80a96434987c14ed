// Package modeltest makes tiny sentence models with random weights, and serves
// them as a hub would. Texts that share words get close vectors; beyond that
// the vectors mean nothing.
package modeltest

import (
	"cmp"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// The sizes of every model. They are no multiples of the kernels' tiles, so
// that the remainders are used.
const (
	Hidden    = 56
	Inner     = 100
	Heads     = 4
	Layers    = 2
	Positions = 64
)

// Options varies a model. The zero value works.
type Options struct {
	// Seed decides the weights.
	Seed uint64
	// Type is F32 (the default), F16 or BF16. All three hold the same numbers.
	Type string
	// Unaligned puts the tensors at odd addresses.
	Unaligned bool
	// Words are added to a vocabulary that otherwise spells most words out.
	Words []string
}

// Folder holds a model's files by path.
type Folder map[string][]byte

// Write saves the default tiny model in dir.
func Write(tb testing.TB, dir string) {
	tb.Helper()
	if err := New(Options{}).Save(dir); err != nil {
		tb.Fatal(err)
	}
}

// Save writes the files into dir, which it creates.
func (f Folder) Save(dir string) error {
	for name, data := range f {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			return err
		}
		if err := os.WriteFile(path, data, 0o600); err != nil {
			return err
		}
	}
	return nil
}

// New returns a model as sentence-transformers would save it.
func New(o Options) Folder {
	pieces := vocabulary(o)
	return Folder{
		"config.json": fmt.Appendf(nil, `{"model_type": "bert", "hidden_act": "gelu", "hidden_size": %d, "intermediate_size": %d,
"num_attention_heads": %d, "num_hidden_layers": %d, "max_position_embeddings": %d, "vocab_size": %d}`,
			Hidden, Inner, Heads, Layers, Positions, len(pieces)),
		"modules.json":          []byte(`[{"type": "sentence_transformers.models.Transformer"}, {"type": "sentence_transformers.models.Pooling"}]`),
		"1_Pooling/config.json": []byte(`{"pooling_mode_cls_token": false, "pooling_mode_mean_tokens": true}`),
		"vocab.txt":             []byte(strings.Join(pieces, "\n") + "\n"),
		"model.safetensors":     serialize(Tensors(o), o),
	}
}

func vocabulary(o Options) []string {
	const alphabet = "abcdefghijklmnopqrstuvwxyz0123456789"
	pieces := append(strings.Fields("[PAD] [UNK] [CLS] [SEP] . , : - _"), o.Words...)
	for _, first := range alphabet {
		pieces = append(pieces, string(first), "##"+string(first))
		for _, second := range alphabet[:26] {
			pieces = append(pieces, string(first)+string(second), "##"+string(first)+string(second))
		}
	}
	return pieces
}

// Tensor is a matrix by rows, or a vector.
type Tensor struct {
	Shape  []int
	Values []float32
}

// Tensors returns the weights of the model that [New] returns, by name.
func Tensors(o Options) map[string]Tensor {
	random := rand.New(rand.NewPCG(o.Seed, 0))
	tensors := map[string]Tensor{}
	// Every value has seven bits at most, which all the number types hold exactly.
	add := func(name string, centre, step float32, shape ...int) {
		size := 1
		for _, n := range shape {
			size *= n
		}
		values := make([]float32, size)
		for i := range values {
			values[i] = centre + step*float32(random.IntN(33)-16)
		}
		tensors[name] = Tensor{shape, values}
	}
	linear := func(name string, out, in int, step float32) {
		add(name+".weight", 0, step, out, in)
		add(name+".bias", 0, 1.0/512, out)
	}
	norm := func(name string) {
		add(name+".LayerNorm.weight", 1, 1.0/64, Hidden)
		add(name+".LayerNorm.bias", 0, 1.0/512, Hidden)
	}
	add("embeddings.word_embeddings.weight", 0, 1.0/16, len(vocabulary(o)), Hidden)
	add("embeddings.position_embeddings.weight", 0, 1.0/128, Positions, Hidden)
	add("embeddings.token_type_embeddings.weight", 0, 1.0/512, 2, Hidden)
	norm("embeddings")
	for i := range Layers {
		name := fmt.Sprintf("encoder.layer.%d.", i)
		for _, part := range []string{"query", "key", "value"} {
			linear(name+"attention.self."+part, Hidden, Hidden, 1.0/64)
		}
		linear(name+"attention.output.dense", Hidden, Hidden, 1.0/512)
		norm(name + "attention.output")
		linear(name+"intermediate.dense", Inner, Hidden, 1.0/64)
		linear(name+"output.dense", Hidden, Inner, 1.0/512)
		norm(name + "output")
	}
	return tensors
}

func serialize(tensors map[string]Tensor, o Options) []byte {
	kind := cmp.Or(o.Type, "F32")
	entries := map[string]any{"__metadata__": map[string]string{"format": "pt"}}
	var data []byte
	for _, name := range slices.Sorted(maps.Keys(tensors)) {
		start := len(data)
		for _, v := range tensors[name].Values {
			data = appendNumber(data, v, kind)
		}
		entries[name] = map[string]any{"dtype": kind, "shape": tensors[name].Shape, "data_offsets": []int{start, len(data)}}
	}
	header, _ := json.Marshal(entries) // of strings and numbers only
	header = append(header, strings.Repeat(" ", 8-len(header)%8)...)
	if o.Unaligned {
		header = append(header, ' ')
	}
	return slices.Concat(binary.LittleEndian.AppendUint64(nil, uint64(len(header))), header, data)
}

func appendNumber(data []byte, v float32, kind string) []byte {
	switch kind {
	case "F16":
		bits := math.Float32bits(v * 0x1p-112)
		return binary.LittleEndian.AppendUint16(data, uint16(bits>>16&0x8000|bits>>13&0x7fff))
	case "BF16":
		return binary.LittleEndian.AppendUint16(data, uint16(math.Float32bits(v)>>16))
	}
	return binary.LittleEndian.AppendUint32(data, math.Float32bits(v))
}
