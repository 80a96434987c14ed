package model

import (
	"errors"
	"iter"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// maxWordRunes is the length past which WordPiece gives a word up as unknown.
const maxWordRunes = 100

// tokenizer is BERT's WordPiece. Unlike the reference it reads "[SEP]" in a
// text as text, not as a control token.
type tokenizer struct {
	config               *config
	vocabulary           *vocabulary
	first, last, unknown int32
}

func newTokenizer(v *vocabulary, c *config) (*tokenizer, error) {
	t := &tokenizer{c, v, v.id([]byte("[CLS]")), v.id([]byte("[SEP]")), v.id([]byte("[UNK]"))}
	if min(t.first, t.last, t.unknown) < 0 {
		return nil, errors.New("the vocabulary lacks one of [CLS], [SEP] and [UNK]")
	}
	return t, nil
}

// encode returns at most limit tokens, the opening and closing ones included.
func (t *tokenizer) encode(text string, limit int) []int32 {
	tokens := []int32{t.first}
	for word := range t.words(text) {
		if tokens = t.appendPieces(tokens, word); len(tokens) >= limit-1 {
			tokens = tokens[:limit-1]
			break
		}
	}
	return append(tokens, t.last)
}

// words cuts text at spaces, and around punctuation and Chinese characters.
// A word is valid until the next one.
func (t *tokenizer) words(text string) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		var word []byte
		flush := func() bool {
			more := len(word) == 0 || yield(word)
			word = word[:0]
			return more
		}
		for r := range t.normalized(text) {
			space := unicode.IsSpace(r)
			alone := isPunctuation(r) || t.config.SplitChinese && isChinese(r)
			if (space || alone) && !flush() {
				return
			}
			if !space {
				word = utf8.AppendRune(word, r)
			}
			if alone && !flush() {
				return
			}
		}
		flush()
	}
}

// normalized drops control characters and, as configured, accents and case.
func (t *tokenizer) normalized(text string) iter.Seq[rune] {
	return func(yield func(rune) bool) {
		if t.config.StripAccents {
			text = norm.NFD.String(text)
		}
		for _, r := range text {
			if isControl(r) || t.config.StripAccents && r >= utf8.RuneSelf && unicode.Is(unicode.Mn, r) {
				continue
			}
			if t.config.Lowercase {
				r = unicode.ToLower(r)
			}
			if !yield(r) {
				return
			}
		}
	}
}

// appendPieces covers word from the left with the longest known pieces, or
// else stands the unknown token in for all of it.
func (t *tokenizer) appendPieces(tokens []int32, word []byte) []int32 {
	if utf8.RuneCount(word) > maxWordRunes {
		return append(tokens, t.unknown)
	}
	before := len(tokens)
	key := make([]byte, 0, 64)
	for mark := ""; len(word) > 0; mark = "##" {
		key = append(append(key[:0], mark...), word...)
		id := t.vocabulary.id(key)
		for id < 0 {
			_, size := utf8.DecodeLastRune(key)
			if key = key[:len(key)-size]; len(key) == len(mark) {
				return append(tokens[:before], t.unknown)
			}
			id = t.vocabulary.id(key)
		}
		tokens = append(tokens, id)
		word = word[len(key)-len(mark):]
	}
	return tokens
}

func isControl(r rune) bool {
	if r < utf8.RuneSelf {
		return unicode.IsControl(r) && r != '\t' && r != '\n' && r != '\r'
	}
	return r == utf8.RuneError || unicode.In(r, unicode.Cc, unicode.Cf, unicode.Co)
}

// isPunctuation follows BERT, which counts ASCII's symbols but no others.
func isPunctuation(r rune) bool {
	return unicode.IsPunct(r) || r < utf8.RuneSelf && unicode.IsSymbol(r)
}

// isChinese reports whether r is in one of the blocks of ideographs that BERT lists.
func isChinese(r rune) bool {
	return 0x4e00 <= r && r <= 0x9fff || 0x3400 <= r && r <= 0x4dbf || 0xf900 <= r && r <= 0xfaff ||
		0x20000 <= r && r <= 0x2a6df || 0x2a700 <= r && r <= 0x2ceaf || 0x2f800 <= r && r <= 0x2fa1f
}
