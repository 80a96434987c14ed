package score

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/plugins/plugins/internal/words"
)

// maxTerms is how many distinct words of one text are searched for.
const maxTerms = 256

// term is a word of a need.
type term struct {
	word string
	// forms holds the word's stem, and then what may stand in for it.
	forms []form
	use   use
	count int
}

// use is how a word occurs in a need. Of several, the last in this list counts.
type use int

const (
	quoted use = iota // in a quoted sentence, which is not meant for the router
	target            // not a word, but that one follows "to"
	detail            // in a name, a number or a short quotation
	plain
)

// telling reports whether a word says something about the job.
func (t term) telling() bool { return t.use == plain && !words.IsLight(t.word) }

func (t term) stem() string { return t.forms[0].term }

// form is a term of the index, and how much it counts for a word.
type form struct {
	term   string
	weight float64
}

func (s *Search) terms(text string) (terms []term) {
	seen := make(map[string]int)
	add := func(word, stem string, use use) {
		if i, ok := seen[stem]; ok {
			terms[i].count++
			terms[i].use = max(terms[i].use, use)
		} else if len(terms) < maxTerms {
			seen[stem] = len(terms)
			terms = append(terms, term{word: word, forms: []form{{stem, 1}}, use: use, count: 1})
		}
	}
	var previous string
	for _, token := range words.Tokens(text) {
		for word := range words.Split(token.Text) {
			if word := cmp.Or(words.Compound(previous, word), word); !words.IsStop(word) {
				add(word, s.stemmer.Stem(word), useOf(token))
			}
			if short := words.Initials(previous, word); short != "" {
				add(short, short, min(detail, useOf(token)))
			}
			if stem := s.stemmer.Target(previous, word); stem != "" && useOf(token) > quoted {
				add("to "+word, stem, target)
			}
			previous = word
		}
	}
	for i, t := range terms {
		if t.use > target && !words.IsLight(t.word) {
			terms[i].forms = s.forms(t.word, t.stem())
		}
	}
	return terms
}

func useOf(token words.Token) use {
	switch {
	case token.Literal && strings.Count(token.Text, " ") > 2:
		return quoted
	case token.Detail():
		return detail
	}
	return plain
}

func (s *Search) forms(word, stem string) []form {
	forms := []form{{stem, 1}}
	for _, synonym := range words.Synonyms(stem) {
		forms = append(forms, form{synonym, synonymWeight})
	}
	if plain := words.Plain(word); plain != "" {
		forms = append(forms, form{s.stemmer.Stem(plain), typoWeight})
	}
	// So many tools share the tag of a verb such as "search" that it tells none apart.
	if words.IsGeneric(word) {
		return forms
	}
	for _, scope := range slices.Sorted(maps.Keys(s.sources.Taggers)) {
		for _, capability := range s.sources.Taggers[scope].Tags(word) {
			forms = append(forms, form{tagTerm(scope, capability), tagWeight})
		}
	}
	return forms
}
