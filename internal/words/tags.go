package words

import (
	_ "embed"
	"slices"
	"strings"
)

// capabilities has a line for each capability: its name, a colon, its keywords.
//
//go:embed capabilities.txt
var capabilities string

// Tagger finds the capabilities that a text speaks of. It is not safe for
// concurrent use.
type Tagger struct {
	stemmer Stemmer
	// keywords holds each keyword under its first stem.
	keywords map[string][]keyword
}

type keyword struct {
	stems      []string
	capability string
}

// NewTagger returns a tagger for the built-in keywords and the extra ones, which
// are listed by capability. A keyword may be a phrase.
func NewTagger(extra map[string][]string) *Tagger {
	t := &Tagger{keywords: make(map[string][]keyword)}
	for line := range strings.Lines(capabilities) {
		capability, list, _ := strings.Cut(line, ":")
		t.add(capability, strings.Split(list, ","))
	}
	for capability, list := range extra {
		t.add(capability, list)
	}
	return t
}

func (t *Tagger) add(capability string, phrases []string) {
	for _, phrase := range phrases {
		if stems := t.stems(phrase); len(stems) > 0 {
			t.keywords[stems[0]] = append(t.keywords[stems[0]], keyword{stems, capability})
		}
	}
}

func (t *Tagger) stems(text string) (stems []string) {
	for word := range Split(text) {
		stems = append(stems, t.stemmer.Stem(word))
	}
	return stems
}

// Tags returns the capabilities, sorted, that have a keyword in the text as a
// whole word in any of its forms.
func (t *Tagger) Tags(text string) []string {
	tags := []string{}
	stems := t.stems(text)
	for i, stem := range stems {
		for _, k := range t.keywords[stem] {
			if end := i + len(k.stems); end <= len(stems) && slices.Equal(stems[i:end], k.stems) {
				tags = append(tags, k.capability)
			}
		}
	}
	slices.Sort(tags)
	return slices.Compact(tags)
}
