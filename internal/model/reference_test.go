//go:build integration

package model

import (
	"encoding/json"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
)

type referenceAnswer struct {
	Tokens  [][]int32
	Vectors [][]float32
	Seconds float64
}

// startReference opens all-MiniLM-L6-v2 twice: here, and in ONNX Runtime.
func startReference(tb testing.TB) (*Model, func(texts []string) referenceAnswer) {
	tb.Helper()
	dir := os.Getenv("PLUGINS_TEST_REFERENCE")
	if dir == "" {
		tb.Fatal("PLUGINS_TEST_REFERENCE is not set; .ci/setup.d/model.sh sets it")
	}
	m, err := Open(filepath.Join(dir, "model"))
	if err != nil {
		tb.Fatal(err)
	}
	cmd := exec.CommandContext(tb.Context(), filepath.Join(dir, "venv/bin/python"), "testdata/reference.py",
		filepath.Join(dir, "model.onnx"), filepath.Join(dir, "tokenizer.json"),
		strconv.Itoa(m.config.MaxTokens), strconv.Itoa(runtime.GOMAXPROCS(0)))
	cmd.Stderr = os.Stderr
	in, _ := cmd.StdinPipe()
	out, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() { _, _ = cmd.Wait(), m.Close() })
	answers := json.NewDecoder(out)
	return m, func(texts []string) (answer referenceAnswer) {
		if err := json.NewEncoder(in).Encode(texts); err != nil {
			tb.Fatal(err)
		}
		if err := answers.Decode(&answer); err != nil {
			tb.Fatal(err)
		}
		return answer
	}
}

// prose returns n texts of between shortest and longest words.
func prose(n, shortest, longest int) []string {
	words := strings.Fields(`convert the file to another format and upload it into a storage bucket, list open pull
		requests of this repository. Search invoices by customer or date; returns matching rows with their
		totals. Kubernetes deployment rollback, thumbnail resize_image (PNG) for every product in stock`)
	random := rand.New(rand.NewPCG(1, 2))
	texts := make([]string, n)
	for i := range texts {
		for range shortest + random.IntN(longest-shortest+1) {
			texts[i] += words[random.IntN(len(words))] + " "
		}
	}
	return texts
}

// scrambles returns n texts of characters from many scripts and classes.
func scrambles(n int) []string {
	blocks := [][2]rune{{0, 0x80}, {'a', 'z'}, {' ', '!'}, {0x80, 0x250}, {0x300, 0x530}, {0x5d0, 0x600}, {0x621, 0x670},
		{0x905, 0x950}, {0xe01, 0xe5c}, {0x1e00, 0x2060}, {0x3000, 0x3100}, {0x4e00, 0x5000}, {0xac00, 0xb000},
		{0xe000, 0xe010}, {0xf900, 0xfb07}, {0xff00, 0x10000}, {0x1f600, 0x1f640}}
	random := rand.New(rand.NewPCG(3, 4))
	texts := make([]string, n)
	for i := range texts {
		for range 8 {
			block := blocks[random.IntN(len(blocks))]
			texts[i] += string(block[0]+random.Int32N(block[1]-block[0])) + []string{"", " "}[random.IntN(2)]
		}
	}
	return texts
}

func TestAgreesWithReference(t *testing.T) {
	m, reference := startReference(t)
	texts := slices.Concat([]string{
		"", " \t\r\n", "a", "Convert this PDF and index the summary.",
		"Crème brûlée à São Paulo, naïve Ångström, Straße, İstanbul", "cafe\u0301 zero\u200bwidth\u00a0space\x00",
		"把这个文件转换成表格，然后发送给客户。", "ファイルをアップロードしてください", "파일을 변환해 주세요",
		"Переведи этот документ", "ΟΔΥΣΣΕΥΣ", "ترجم هذا الملف", "इस फ़ाइल का अनुवाद करें", "ship it 🚀🎉",
		"git commit -m 'fix: $HOME/x_y.tar.gz' && echo ##done", strings.Repeat("x", 100), strings.Repeat("x", 101),
	}, prose(20, 1, 60), prose(3, 150, 900), scrambles(1000))
	want := reference(texts)
	got, err := m.Embed(t.Context(), texts, Passage)
	if err != nil {
		t.Fatal(err)
	}
	worst := float32(1)
	for i, text := range texts {
		if tokens := m.tokenizer.encode(text, m.config.MaxTokens); !slices.Equal(tokens, want.Tokens[i]) {
			t.Errorf("tokens of %+q = %v, want %v", text, tokens, want.Tokens[i])
		}
		cosine := Dot(got[i], want.Vectors[i])
		if cosine < 0.9999 {
			t.Errorf("cosine for %+q = %v", text, cosine)
		}
		worst = min(worst, cosine)
	}
	t.Logf("lowest cosine of %d texts: %.7f", len(texts), worst)
}

// BenchmarkBesideONNXRuntime takes turns with ONNX Runtime on the same texts and
// cores. It compares the best turns, which other work disturbed least.
func BenchmarkBesideONNXRuntime(b *testing.B) {
	m, reference := startReference(b)
	for _, load := range []struct {
		name  string
		texts []string
	}{{"request", prose(1, 8, 8)}, {"descriptions", prose(128, 8, 50)}, {"pages", prose(16, 300, 300)}} {
		b.Run(load.name, func(b *testing.B) {
			var ours, theirs []float64
			for b.Loop() {
				theirs = append(theirs, reference(load.texts).Seconds)
				time.Sleep(100 * time.Millisecond) // its threads spin for a while after a run
				start := time.Now()
				if _, err := m.Embed(b.Context(), load.texts, Passage); err != nil {
					b.Fatal(err)
				}
				ours = append(ours, time.Since(start).Seconds())
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(float64(len(load.texts))/slices.Min(ours), "texts/s")
			b.ReportMetric(float64(len(load.texts))/slices.Min(theirs), "onnx-texts/s")
			b.ReportMetric(slices.Min(theirs)/slices.Min(ours), "x-onnx")
		})
	}
}

// BenchmarkOpen opens the real model, as every command that routes does.
func BenchmarkOpen(b *testing.B) {
	for b.Loop() {
		if err := must(Open(os.Getenv("PLUGINS_TEST_MODEL"))).Close(); err != nil {
			b.Fatal(err)
		}
	}
}
