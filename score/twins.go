package score

import (
	"math"
	"slices"

	"github.com/plugins/plugins/db"
	"github.com/plugins/plugins/internal/words"
)

// Twins returns those of the other tools that do the same job as the first,
// judging by how they are described. A request in the words of one twin fits the
// other poorly, so fit alone would never let the cheaper one compete.
func (f *Fits) Twins(first int64, others []int64) (twins []int64, err error) {
	if len(others) == 0 {
		return nil, nil
	}
	entries, err := f.search.tx.Described(append([]int64{first}, others...))
	if err != nil {
		return nil, err
	}
	i := slices.IndexFunc(entries, func(e *db.Entry) bool { return e.Key == first })
	a := entries[i]
	for _, b := range entries {
		if a != b && effects(b).Allows(f.asked) && f.sameJob(a, b) {
			twins = append(twins, b.Key)
		}
	}
	return twins, nil
}

// sameJob tells twins from tools that only share a topic, as one that ranks
// flaky tests and one that fixes them.
func (f *Fits) sameJob(a, b *db.Entry) bool {
	// Nobody puts one job into a server twice.
	if a.Group != "" && a.Group == b.Group {
		return false
	}
	s := f.search
	x, y := s.stemmer.Terms(words.Clip(a.Description, viewBytes)), s.stemmer.Terms(words.Clip(b.Description, viewBytes))
	nameA, nameB := s.stemmer.Terms(a.Name), s.stemmer.Terms(b.Name)
	if overlap(x, y) >= twinWords {
		// In the same words, they must not differ in one that is asked for.
		if a.Source == b.Source {
			x = append(x, nameA...)
		}
		return !slices.ContainsFunc(f.terms, func(t term) bool {
			return t.use != quoted && slices.Contains(x, t.stem()) && overlap([]string{t.stem()}, slices.Concat(y, nameB)) == 0
		})
	}
	// In other words, each is the other's nearest, and not for a word in their names.
	does, other := effects(a), effects(b)
	return s.sources.Vectors != nil && a.Source != b.Source && len(a.Actions)+len(b.Actions) == 0 &&
		does|other != 0 && (does == other || does == 0 || other == 0) &&
		overlap(nameA, nameB) == 0 && s.nearest(a.Key, b.Key) && s.nearest(b.Key, a.Key)
}

// nearest reports whether b is much like a, and no third tool clearly more so.
func (s *Search) nearest(a, b int64) bool {
	v := s.sources.Vectors
	vector := v.of(a)
	like := v.likeness(vector, v.of(b))
	if like < float32(twinMeaning) {
		return false
	}
	for view := range v.each(v.blocks) {
		if view.key != a && view.key != b && v.likeness(vector, view.vector) > like+float32(twinMix) {
			return false
		}
	}
	return true
}

// overlap is the cosine of two lists of stems, with synonyms counted alike.
func overlap(x, y []string) float64 {
	shared := 0.0
	for _, stem := range x {
		if slices.ContainsFunc(append(words.Synonyms(stem), stem), func(form string) bool { return slices.Contains(y, form) }) {
			shared++
		}
	}
	return shared / math.Sqrt(float64(max(1, len(x)*len(y))))
}
