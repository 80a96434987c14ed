package model

import (
	"slices"
	"strings"
	"testing"
)

const testPieces = "[UNK] [CLS] [SEP] un unaff ##aff ##able ##a a cafe café Cafe , $ [ ] sep 中 文 ##文 ᄒ ##ᅡ ##ᆫ"

func testTokenizer(c config) *tokenizer {
	pieces := strings.Fields(testPieces)
	return must(newTokenizer(must(newVocabulary([]byte(strings.Join(pieces, "\n")), len(pieces))), &c))
}

func TestTokenizer(t *testing.T) {
	uncased := config{Lowercase: true, StripAccents: true, SplitChinese: true}
	for _, c := range []struct {
		config     config
		text, want string
	}{
		{uncased, "", ""},
		{uncased, "UnAffable", "unaff ##able"},
		{uncased, "unaffablex a", "[UNK] a"},
		{uncased, "a,a$\ta\u00a0a", "a , a $ a a"},
		{uncased, "Café cafe\u0301", "cafe cafe"},
		{uncased, "ca\u200b\x00\xfffe", "cafe"},
		{uncased, "a中文", "a 中 文"},
		{uncased, "한", "ᄒ ##ᅡ ##ᆫ"},
		{uncased, "[SEP]", "[ sep ]"},
		{uncased, strings.Repeat("a", 101), "[UNK]"},
		{uncased, strings.Repeat("a", 100), "a ##a ##a ##a ##a ##a"},
		{config{}, "Cafe café 中文", "Cafe café 中 ##文"},
	} {
		var got []string
		for _, id := range testTokenizer(c.config).encode(c.text, 8) {
			got = append(got, strings.Fields(testPieces)[id])
		}
		if want := strings.Fields("[CLS] " + c.want + " [SEP]"); !slices.Equal(got, want) {
			t.Errorf("%q gives %q, want %q", c.text, got, want)
		}
	}
}

func FuzzTokenizer(f *testing.F) {
	f.Add("Unaffable, café 中文 한 \xff[SEP]", uint8(4))
	tokenizer := testTokenizer(config{Lowercase: true, StripAccents: true, SplitChinese: true})
	f.Fuzz(func(t *testing.T, text string, room uint8) {
		limit := 3 + int(room)
		all, cut := tokenizer.encode(text, 1<<30), tokenizer.encode(text, limit)
		body := all[1 : len(all)-1]
		if slices.Contains(body, tokenizer.first) || slices.Contains(body, tokenizer.last) {
			t.Errorf("the text gave a control token: %v", all)
		}
		if want := slices.Concat(all[:min(len(all), limit)-1], []int32{tokenizer.last}); !slices.Equal(cut, want) {
			t.Errorf("cut at %d: %v, want %v", limit, cut, want)
		}
		if twice := tokenizer.encode(text+" "+text, 1<<30); !slices.Equal(twice[1:len(twice)-1], slices.Concat(body, body)) {
			t.Errorf("the text twice gives %v, but once %v", twice, all)
		}
	})
}
