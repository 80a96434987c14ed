package score

import (
	"maps"
	"slices"
	"strings"

	"github.com/plugins/plugins/internal/words"
)

// shortestPart is the fewest letters of a word inside another.
const shortestPart = 3

// readName returns the distinct stems of the words that make a name. One that is
// two run together, as in "wordcount", gives way to them, and parts lists those.
func readName(stemmer *words.Stemmer, name, description string) (stems []string, parts string) {
	var described []string
	for word := range words.Split(name) {
		meant := []string{word}
		if len(word) > 2*shortestPart && !words.IsVerb(word) {
			if described == nil {
				described = stemmer.Terms(words.Clip(description, viewBytes))
			}
			if first, second := unglue(stemmer, word, described); first != "" {
				meant, parts = []string{first, second}, parts+" "+first+" "+second
			}
		}
		for _, word := range meant {
			if stem := stemmer.Stem(word); !words.IsStop(word) && !words.IsLight(word) && !slices.Contains(stems, stem) {
				stems = append(stems, stem)
			}
		}
	}
	return stems, parts
}

// unglue cuts a word that a description lacks into two that it has.
func unglue(stemmer *words.Stemmer, word string, described []string) (first, second string) {
	if slices.Contains(described, stemmer.Stem(word)) {
		return "", ""
	}
	for _, stem := range described {
		// Few cuts start with a described word, and stemming the others would be slow.
		// A stem's last letter need not be the word's: "queri".
		if len(stem) < shortestPart || !strings.HasPrefix(word, stem[:len(stem)-1]) {
			continue
		}
		for at := len(stem); at <= min(len(stem)+2, len(word)-shortestPart); at++ {
			if stemmer.Stem(word[:at]) == stem && slices.Contains(described, stemmer.Stem(word[at:])) {
				return word[:at], word[at:]
			}
		}
	}
	return "", ""
}

// addNames credits the tools whose whole name a text says: "write the report" asks
// for write-report, not for report-index. It leaves share all zero, as it found it.
func (s *Search) addNames(f *Fits, share []float32) {
	said := make(map[string]float32)
	for _, t := range f.terms {
		for _, k := range t.forms {
			if t.use != quoted {
				said[k.term] = max(said[k.term], float32(k.weight))
			}
		}
	}
	terms := slices.Sorted(maps.Keys(said))
	for _, term := range terms {
		list, weight := s.lists[term], said[term]
		for i, slot := range list.slots {
			share[slot] += weight * list.shares[i]
		}
	}
	for _, term := range terms {
		for _, slot := range s.lists[term].slots {
			f.words[slot] += nameBonus * share[slot] * share[slot]
			share[slot] = 0
		}
	}
}
