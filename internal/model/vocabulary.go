package model

import (
	"bytes"
	"errors"
	"fmt"
	"hash/maphash"
	"io/fs"
	"math/bits"
	"strings"
)

// vocabulary numbers the lines of a text from zero. It is built on every
// start, where a map of 30,000 strings would take several times as long.
type vocabulary struct {
	text   []byte  // every line ends with a newline
	starts []int32 // of each line, and of the end
	slots  []int32 // a hash table of line numbers plus one
	seed   maphash.Seed
}

// readVocabulary prefers vocab.txt, which loads many times faster than tokenizer.json.
func readVocabulary(dir string, size int) (*vocabulary, error) {
	text, err := readText(dir, vocabularyFile)
	if errors.Is(err, fs.ErrNotExist) {
		text, err = piecesFromJSON(dir)
	}
	if err != nil {
		return nil, err
	}
	return newVocabulary(text, size)
}

// piecesFromJSON returns the vocabulary of tokenizer.json as vocab.txt would hold it.
func piecesFromJSON(dir string) ([]byte, error) {
	var file struct {
		Model struct {
			Type  string
			Vocab map[string]int
		}
	}
	err := readJSON(dir, tokenizerFile, &file)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, fmt.Errorf("both %s and %s are missing", vocabularyFile, tokenizerFile)
	case file.Model.Type != "" && file.Model.Type != "WordPiece":
		return nil, unsupported("the tokenizer %q", "BERT's WordPiece", file.Model.Type)
	case err != nil:
		return nil, err
	}
	pieces := make([]string, len(file.Model.Vocab))
	for piece, id := range file.Model.Vocab {
		if id < 0 || id >= len(pieces) || strings.Contains(piece, "\n") {
			return nil, fmt.Errorf("%s: the token %q does not fit the model", tokenizerFile, piece)
		}
		pieces[id] = piece
	}
	return []byte(strings.Join(pieces, "\n")), nil
}

// newVocabulary takes over text, which must have about size lines.
func newVocabulary(text []byte, size int) (*vocabulary, error) {
	// No piece holds white space, so it is left from editing or from CRLF.
	for _, space := range []string{"\r", " ", "\t"} {
		if bytes.Contains(text, []byte(space)) {
			text = bytes.ReplaceAll(text, []byte(space), nil)
		}
	}
	text = append(bytes.TrimRight(text, "\n"), '\n')
	// Some models pad their table to a round size, so a few rows may be spare.
	lines := bytes.Count(text, []byte("\n"))
	if lines > size || lines <= size-128 {
		return nil, fmt.Errorf("the vocabulary has %d tokens, but %s says %d", lines, configFile, size)
	}
	v := &vocabulary{text, make([]int32, 1, lines+1), make([]int32, 2<<bits.Len(uint(lines))), maphash.MakeSeed()}
	for line := range bytes.Lines(text) {
		*v.slot(line[:len(line)-1]) = int32(len(v.starts))
		v.starts = append(v.starts, v.starts[len(v.starts)-1]+int32(len(line)))
	}
	return v, nil
}

// id returns the number of a piece, or -1.
func (v *vocabulary) id(piece []byte) int32 { return *v.slot(piece) - 1 }

// slot returns the slot that holds piece, or else the empty one that would.
func (v *vocabulary) slot(piece []byte) *int32 {
	for i := maphash.Bytes(v.seed, piece); ; i++ {
		slot := &v.slots[i&uint64(len(v.slots)-1)]
		if *slot == 0 || bytes.Equal(piece, v.text[v.starts[*slot-1]:v.starts[*slot]-1]) {
			return slot
		}
	}
}
