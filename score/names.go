package score

import (
	"maps"
	"slices"

	"github.com/plugins/plugins/internal/words"
)

// nameTerms returns the distinct stems of the words that make a name.
func nameTerms(stemmer *words.Stemmer, name string) (stems []string) {
	for word := range words.Split(name) {
		if stem := stemmer.Stem(word); !words.IsStop(word) && !words.IsLight(word) && !slices.Contains(stems, stem) {
			stems = append(stems, stem)
		}
	}
	return stems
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
