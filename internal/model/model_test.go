package model

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/plugins/plugins/internal/fault"
	"github.com/plugins/plugins/internal/model/modeltest"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func save(tb testing.TB, folder modeltest.Folder, dir string) string {
	tb.Helper()
	if err := folder.Save(dir); err != nil {
		tb.Fatal(err)
	}
	return dir
}

func openDir(tb testing.TB, dir string) *Model {
	tb.Helper()
	m, err := Open(dir)
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() { _ = m.Close() })
	return m
}

func openFolder(tb testing.TB, folder modeltest.Folder) *Model {
	tb.Helper()
	return openDir(tb, save(tb, folder, tb.TempDir()))
}

func tiny() modeltest.Folder { return modeltest.New(modeltest.Options{}) }

// sentences returns n different texts, from empty to past the token limit.
func sentences(n int) []string {
	texts := make([]string, n)
	for i := 1; i < n; i++ {
		texts[i] = strings.Repeat(fmt.Sprintf("tool %d ", i), 1+i*7%23)
	}
	return texts
}

func wantError(t *testing.T, err error, code string, parts ...string) {
	t.Helper()
	if fault.Code(err) != code {
		t.Fatalf("error %v has the code %q, want %q", err, fault.Code(err), code)
	}
	for _, part := range parts {
		if !strings.Contains(err.Error(), part) {
			t.Errorf("error %q lacks %q", err, part)
		}
	}
}

// plainBERT is the encoder as the paper has it. It returns a row for each token.
func plainBERT(w map[string]modeltest.Tensor, tokens []int32) [][]float64 {
	const n, size = modeltest.Hidden, modeltest.Hidden / modeltest.Heads
	at := func(name string, i int) float64 { return float64(w[name].Values[i]) }
	table := func(width int, cell func(t, i int) float64) (rows [][]float64) {
		for t := range tokens {
			rows = append(rows, make([]float64, width))
			for i := range width {
				rows[t][i] = cell(t, i)
			}
		}
		return rows
	}
	linear := func(name string, x [][]float64) [][]float64 {
		return table(len(w[name+".bias"].Values), func(t, i int) float64 {
			sum, weights := at(name+".bias", i), w[name+".weight"].Values
			for k, v := range x[t] {
				sum += v * float64(weights[i*len(x[t])+k])
			}
			return sum
		})
	}
	norm := func(name string, cell func(t, i int) float64) [][]float64 {
		x := table(n, cell)
		return table(n, func(t, i int) float64 {
			var mean, square float64
			for _, v := range x[t] {
				mean, square = mean+v/n, square+v*v/n
			}
			return (x[t][i]-mean)/math.Sqrt(square-mean*mean)*at(name+".LayerNorm.weight", i) + at(name+".LayerNorm.bias", i)
		})
	}
	x := norm("embeddings", func(t, i int) float64 {
		return at("embeddings.word_embeddings.weight", int(tokens[t])*n+i) +
			at("embeddings.position_embeddings.weight", t*n+i) + at("embeddings.token_type_embeddings.weight", i)
	})
	for l := range modeltest.Layers {
		name := fmt.Sprintf("encoder.layer.%d.", l)
		q, k, v := linear(name+"attention.self.query", x), linear(name+"attention.self.key", x), linear(name+"attention.self.value", x)
		mixed := linear(name+"attention.output.dense", table(n, func(t, i int) float64 {
			var sum, total float64
			for u := range tokens {
				var score float64
				for d := i / size * size; d < (i/size+1)*size; d++ {
					score += q[t][d] * k[u][d]
				}
				weight := math.Exp(score / math.Sqrt(size))
				sum, total = sum+weight*v[u][i], total+weight
			}
			return sum / total
		}))
		x = norm(name+"attention.output", func(t, i int) float64 { return x[t][i] + mixed[t][i] })
		inner := linear(name+"intermediate.dense", x)
		out := linear(name+"output.dense", table(modeltest.Inner, func(t, i int) float64 {
			return inner[t][i] / 2 * (1 + math.Erf(inner[t][i]/math.Sqrt2))
		}))
		x = norm(name+"output", func(t, i int) float64 { return x[t][i] + out[t][i] })
	}
	return x
}

func TestAgreesWithPlainBERT(t *testing.T) {
	texts, weights := sentences(6), modeltest.Tensors(modeltest.Options{})
	for _, pooling := range []string{"mean_tokens", "cls_token"} {
		folder := tiny()
		folder[poolingFile] = fmt.Appendf(nil, `{"pooling_mode_%s": true}`, pooling)
		m := openFolder(t, folder)
		for i, got := range must(m.Embed(t.Context(), texts, Passage)) {
			rows := plainBERT(weights, m.tokenizer.encode(texts[i], modeltest.Positions))
			if pooling == "cls_token" {
				rows = rows[:1]
			}
			want := make([]float32, len(got))
			for _, row := range rows {
				for j, v := range row {
					want[j] += float32(v)
				}
			}
			length := math.Sqrt(float64(Dot(want, want)))
			for j := range got {
				if !(math.Abs(float64(got[j])-float64(want[j])/length) < 1e-5) {
					t.Fatalf("%s of %q: dimension %d is %v, want %v", pooling, texts[i], j, got[j], float64(want[j])/length)
				}
			}
		}
	}
}

func TestVectorIgnoresItsBatch(t *testing.T) {
	m, texts := openFolder(t, tiny()), sentences(40)
	for _, cores := range []int{1, 2, 32} {
		before := runtime.GOMAXPROCS(cores)
		for i, got := range must(m.Embed(t.Context(), texts, Query)) {
			if alone := must(m.Embed(t.Context(), texts[i:i+1], Query))[0]; !slices.Equal(got, alone) {
				t.Errorf("on %d cores, text %d differs from itself alone", cores, i)
			}
		}
		runtime.GOMAXPROCS(before)
	}
}

func TestEquivalentFolders(t *testing.T) {
	eachText := func(change func([]byte) []byte) modeltest.Folder {
		folder := tiny()
		for name, data := range folder {
			if name != weightsFile {
				folder[name] = change(data)
			}
		}
		return folder
	}
	asJSON := tiny()
	var entries []string
	for id, piece := range strings.Fields(string(asJSON[vocabularyFile])) {
		entries = append(entries, fmt.Sprintf("%q: %d", piece, id))
	}
	asJSON[tokenizerFile] = fmt.Appendf(nil, `{"model": {"type": "WordPiece", "vocab": {%s}}}`, strings.Join(entries, ","))
	delete(asJSON, vocabularyFile)
	bare := tiny()
	delete(bare, modulesFile)
	delete(bare, poolingFile)

	texts := sentences(5)
	want := must(openFolder(t, tiny()).Embed(t.Context(), texts, Query))
	for name, folder := range map[string]modeltest.Folder{
		"F16":            modeltest.New(modeltest.Options{Type: "F16"}),
		"BF16":           modeltest.New(modeltest.Options{Type: "BF16"}),
		"unaligned":      modeltest.New(modeltest.Options{Unaligned: true}),
		"tokenizer.json": asJSON,
		"no pooling":     bare,
		"spaces, CRLF":   eachText(func(b []byte) []byte { return bytes.ReplaceAll(b, []byte("\n"), []byte(" \r\n")) }),
		"BOM":            eachText(func(b []byte) []byte { return append([]byte("\ufeff"), b...) }),
		"UTF-16": eachText(func(b []byte) []byte {
			return must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes(b))
		}),
	} {
		if got := must(openFolder(t, folder).Embed(t.Context(), texts, Query)); !slices.EqualFunc(got, want, slices.Equal) {
			t.Errorf("%s: the vectors differ", name)
		}
	}
}

func TestID(t *testing.T) {
	id := openFolder(t, tiny()).ID()
	if moved := openFolder(t, tiny()).ID(); moved != id {
		t.Errorf("a copy has the ID %s, want %s", moved, id)
	}
	for name, content := range map[string][]byte{
		weightsFile:    modeltest.New(modeltest.Options{Seed: 1})[weightsFile],
		poolingFile:    []byte(`{"pooling_mode": "cls"}`),
		sentenceFile:   []byte(`{"max_seq_length": 16}`),
		vocabularyFile: bytes.Replace(tiny()[vocabularyFile], []byte("\nab\n"), []byte("\nabc\n"), 1),
	} {
		folder := tiny()
		folder[name] = content
		if openFolder(t, folder).ID() == id {
			t.Errorf("another %s gives the same ID", name)
		}
	}
}

func TestPrefixes(t *testing.T) {
	plain := openFolder(t, tiny())
	for _, c := range []struct{ dir, prompts, query, passage string }{
		{"mini", `{}`, "", ""},
		{"base5", `{"prompts": {"query": "", "document": ""}}`, "", ""},
		{"e5-small-v2", `{}`, "query: ", "passage: "},
		{"models--intfloat--e5-small-v2/snapshots/0123", `{}`, "query: ", "passage: "},
		{"mini", `{"prompts": {"query": "find "}}`, "find ", ""},
		{"mini", `{"prompts": {"any": "all ", "document": "doc "}, "default_prompt_name": "any"}`, "all ", "doc "},
	} {
		folder := tiny()
		folder[promptsFile] = []byte(c.prompts)
		m := openDir(t, save(t, folder, filepath.Join(t.TempDir(), c.dir)))
		for role, prefix := range map[Role]string{Query: c.query, Passage: c.passage} {
			got, want := must(m.Embed(t.Context(), []string{"x"}, role)), must(plain.Embed(t.Context(), []string{prefix + "x"}, role))
			if !slices.Equal(got[0], want[0]) {
				t.Errorf("%s with %s: role %d does not get the prefix %q", c.dir, c.prompts, role, prefix)
			}
		}
	}
}

func TestUnusableFolders(t *testing.T) {
	good := tiny()
	edit := func(name, old, replacement string) string {
		return strings.Replace(string(good[name]), old, replacement, 1)
	}
	const absent = "absent"
	for _, c := range []struct{ file, content, want string }{
		{configFile, absent, "config.json is missing"},
		{configFile, "{", "config.json: unexpected end"},
		{configFile, edit(configFile, `"bert"`, `"mpnet"`), `the model type "mpnet" is not supported`},
		{configFile, edit(configFile, `"gelu"`, `"relu"`), `the activation "relu" is not supported`},
		{configFile, edit(configFile, `{`, `{"architectures": ["BertForSequenceClassification"],`), "cross-encoder is not supported"},
		{configFile, edit(configFile, `heads": 4`, `heads": 0`), "impossible sizes"},
		{configFile, edit(configFile, `layers": 2`, `layers": 2000000000`), "encoder.layer.2.attention.self.query.weight is missing"},
		{configFile, edit(configFile, `size": 100`, `size": 200`), "has the shape [100 56]"},
		{vocabularyFile, absent, "both vocab.txt and tokenizer.json are missing"},
		{vocabularyFile, string(good[vocabularyFile][:900]), "the vocabulary has"},
		{vocabularyFile, string(good[vocabularyFile]) + "more\n", "the vocabulary has"},
		{vocabularyFile, edit(vocabularyFile, "[CLS]", "<s>"), "lacks one of [CLS]"},
		{poolingFile, absent, "1_Pooling/config.json is missing"},
		{poolingFile, `{"pooling_mode_max_tokens": true}`, `pooling by "max_tokens" is not supported`},
		{modulesFile, edit(modulesFile, "Pooling", "Dense"), `models.Dense" is not supported`},
		{weightsFile, absent, "model.safetensors is missing"},
		{weightsFile, "", "cut short"},
		{weightsFile, string(good[weightsFile][:100]), "cut short"},
		{weightsFile, string(good[weightsFile][:len(good[weightsFile])-1]), "cut short"},
		{weightsFile, "version https://git-lfs.github.com/spec/v1\n", "git lfs pull"},
		{weightsFile, edit(weightsFile, `{`, `[`), "damaged header"},
		{weightsFile, edit(weightsFile, `"F32"`, `"I32"`), `the number type "I32" is not supported`},
		{weightsFile, edit(weightsFile, `"F32"`, `"F16"`), "does not fit its shape"},
	} {
		t.Run(c.want, func(t *testing.T) {
			folder := tiny()
			if folder[c.file] = []byte(c.content); c.content == absent {
				delete(folder, c.file)
			}
			dir := save(t, folder, t.TempDir())
			_, err := Open(dir)
			wantError(t, err, fault.ModelUnusable, dir, c.want)
		})
	}
}

func TestWeightsThatAreNotNumbers(t *testing.T) {
	folder := tiny()
	weights := folder[weightsFile]
	copy(weights[len(weights)-64:], bytes.Repeat([]byte{0xff}, 64))
	_, err := openFolder(t, folder).Embed(t.Context(), sentences(2), Query)
	wantError(t, err, fault.ModelUnusable, "not finite")
}

func TestWeightsCutWhileOpen(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("other systems may keep the pages of a mapping")
	}
	// The cuts fault in a matrix product and in the embeddings.
	for _, keep := range []int64{int64(len(tiny()[weightsFile])) - 20000, 0} {
		m := openFolder(t, tiny())
		if err := os.Truncate(filepath.Join(m.Dir(), weightsFile), keep); err != nil {
			t.Fatal(err)
		}
		for _, n := range []int{2, 50} {
			_, err := m.Embed(t.Context(), sentences(n), Query)
			wantError(t, err, fault.ModelUnusable, "cut short")
		}
	}
}

func TestCancelAndClose(t *testing.T) {
	m := openFolder(t, tiny())
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := m.Embed(ctx, sentences(3), Query); !errors.Is(err, context.Canceled) {
		t.Errorf("after a cancel: %v", err)
	}
	if err := errors.Join(m.Close(), m.Close()); err != nil {
		t.Fatal(err)
	}
	_, err := m.Embed(t.Context(), sentences(3), Query)
	wantError(t, err, fault.Failed, "closed")
}

func TestSimilarityIsCloseToDot(t *testing.T) {
	vectors := append(must(openFolder(t, tiny()).Embed(t.Context(), sentences(20), Query)), make([]float32, modeltest.Hidden))
	for _, a := range vectors {
		for _, b := range vectors {
			if got, want := Similarity(Pack(a), Pack(b)), Dot(a, b); !(math.Abs(float64(got-want)) < 0.005) {
				t.Fatalf("similarity %v, dot product %v", got, want)
			}
		}
	}
}

// BenchmarkScan compares one vector with 100,000 of the default model's size.
func BenchmarkScan(b *testing.B) {
	vector := make([]float32, 384)
	for i := range vector {
		vector[i] = float32(math.Sin(float64(i)))
	}
	query := Pack(vector)
	stored := bytes.Repeat(query, 100_000)
	for b.Loop() {
		for row := range slices.Chunk(stored, len(query)) {
			Similarity(query, row)
		}
	}
}

func FuzzWeights(f *testing.F) {
	folder := modeltest.New(modeltest.Options{Type: "F16"})
	m := openFolder(f, folder)
	header, data, _ := bytes.Cut(folder[weightsFile][8:], []byte("}} "))
	f.Add(string(header)+"}}", 0)
	f.Add(string(header)+"}}", 9)
	f.Add(`{"embeddings.word_embeddings.weight": {"dtype": "F32", "shape": [-1], "data_offsets": [8, 4]}}`, 0)
	data = bytes.TrimLeft(data, " ")
	f.Fuzz(func(t *testing.T, header string, cut int) {
		content := slices.Concat(binary.LittleEndian.AppendUint64(nil, uint64(len(header))), []byte(header), data)
		file, err := parseTensors(content[:len(content)-int(uint(cut)%uint(len(content)))])
		if err != nil {
			return
		}
		e, err := newEncoder(m.config, file)
		if err != nil {
			return
		}
		vectors := make([][]float32, 1)
		if e.encode(t.Context(), m.split([]string{"zz 99"}, Query, vectors)[0], 1) == nil && math.Abs(float64(Dot(vectors[0], vectors[0]))-1) > 1e-3 {
			t.Errorf("not a unit vector: %v", vectors[0])
		}
	})
}
