// Package model turns texts into sentence vectors, in process, with a BERT
// encoder read from a Hugging Face folder. It also fetches such folders and
// caches the vectors. It is a part of package plugins and may change.
package model

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"hash/crc32"
	"path/filepath"
	"runtime"
	"sync"

	"github.com/plugins/plugins/internal/fault"
	"github.com/plugins/plugins/internal/textfile"
)

// Role says which side of a search a text is on. Some models mark the two
// with different prefixes.
type Role int

// The roles.
const (
	Query   Role = iota // what is asked for
	Passage             // what is searched
)

// batchTokens bounds one pass through the encoder, unless a single text is
// longer. It is enough to hide the reading of the weights, and little enough
// for the activations to stay in the processor's cache.
const batchTokens = 256

// maxThreads bounds the cores that share one batch; a step has too few shares for more.
const maxThreads = 4

// method is part of every ID. Raise it with any change that gives a text
// another vector or another packed form, so that stored ones are dropped.
const method = 1

// Model is an open sentence model. It is safe for concurrent use.
type Model struct {
	dir, id   string
	name      string // on the hub; "" for a folder of the user's
	config    *config
	tokenizer *tokenizer
	encoder   *encoder

	mu      sync.RWMutex // held for reading while the weights are in use
	weights []byte       // the mapped file; nil once closed
}

// Open opens the model in the folder dir. It maps the weights without reading
// them, so it is cheap. The caller closes the model.
func Open(dir string) (*Model, error) {
	return open(dir, "")
}

// open is Open for a folder that, if name is set, was pulled under that name.
func open(dir, name string) (*Model, error) {
	m := &Model{dir: dir, name: name}
	err := m.loadSettings()
	if err == nil {
		err = fileError(weightsFile, guard(m.loadWeights))
	}
	if err != nil {
		_ = m.Close()
		return nil, m.explain(err)
	}
	return m, nil
}

func (m *Model) loadSettings() (err error) {
	if m.config, err = readConfig(m.dir); err != nil {
		return err
	}
	pieces, err := readVocabulary(m.dir, m.config.Vocabulary)
	if err == nil {
		m.tokenizer, err = newTokenizer(pieces, m.config)
	}
	return err
}

func (m *Model) loadWeights() error {
	file, err := textfile.Open(filepath.Join(m.dir, weightsFile), maxWeightsBytes)
	if err != nil {
		return err
	}
	defer file.Close()
	if m.weights, err = mapFile(file); err != nil {
		return err
	}
	tensors, err := parseTensors(m.weights)
	if err != nil {
		return err
	}
	if m.encoder, err = newEncoder(m.config, tensors); err != nil {
		return err
	}
	sum := sha256.Sum256(fmt.Appendf(tensors.samples, "%d %v %x", method, *m.config, crc32.ChecksumIEEE(m.tokenizer.vocabulary.text)))
	m.id = hex.EncodeToString(sum[:8])
	return nil
}

func (m *Model) explain(err error) error {
	if m.name != "" {
		return damaged(m.name, err)
	}
	return fault.New(fault.ModelUnusable, "the model in %s cannot be used: %w", m.dir, err)
}

// Dir is the model's folder.
func (m *Model) Dir() string { return m.dir }

// ID identifies the model by its settings, its vocabulary and samples of every
// tensor, wherever the folder lies. Only vectors of one ID can be compared.
func (m *Model) ID() string { return m.id }

// Dimensions is the length of the model's vectors.
func (m *Model) Dimensions() int { return m.config.Hidden }

// Close releases the weights, once calls under way have returned.
func (m *Model) Close() error {
	m.mu.Lock()
	defer m.mu.Unlock()
	weights := m.weights
	m.weights = nil
	if weights == nil {
		return nil
	}
	return unmapFile(weights)
}

// Embed returns a vector of unit length for each text. A text past the model's
// token limit is cut. A vector does not depend on the other texts of the call,
// but one call for many texts is faster than many calls.
func (m *Model) Embed(ctx context.Context, texts []string, role Role) ([][]float32, error) {
	m.mu.RLock()
	defer m.mu.RUnlock()
	if m.weights == nil {
		return nil, errors.New("the model is closed")
	}
	vectors := make([][]float32, len(texts))
	batches := m.split(texts, role, vectors)
	// Whole batches on each core need no waiting between steps. Only when
	// batches are few do the cores share the steps of one.
	cores := runtime.GOMAXPROCS(0)
	threads := min(max(1, cores/max(1, len(batches))), maxThreads)
	err := parallel(len(batches), cores, func(i int) error {
		return m.encoder.encode(ctx, batches[i], threads)
	})
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if err != nil {
		return nil, m.explain(err)
	}
	return vectors, nil
}

// split tokenizes the texts into batches, which deliver into vectors.
func (m *Model) split(texts []string, role Role, vectors [][]float32) []*batch {
	var batches []*batch
	var last *batch
	for i, text := range texts {
		tokens := m.tokenizer.encode(m.config.Prefix[role]+text, m.config.MaxTokens)
		if last == nil || len(last.tokens)+len(tokens) > batchTokens {
			last = &batch{vectors: vectors[i:]}
			batches = append(batches, last)
		}
		last.texts = append(last.texts, span{len(last.tokens), len(last.tokens) + len(tokens)})
		last.tokens = append(last.tokens, tokens...)
	}
	return batches
}
