package score

import (
	"cmp"
	"slices"

	"github.com/plugins/plugins/internal/words"
)

// Fits holds how well every tool fits one text. A fit is 0 without evidence and
// about 1 for a tool described in just those words, whatever the catalog's size.
type Fits struct {
	search *Search
	text   string
	terms  []term
	vector []byte
	asked  words.Effects
	// By slot. All but fit may be nil.
	fit, words, meaning, past []float32
	doubted                   []bool
}

// Match is the fit of one tool.
type Match struct {
	Key int64
	Fit float64
}

// Of returns the fit of the tool with a key.
func (f *Fits) Of(key int64) float64 { return at(f.fit, int(key-f.search.extent.First)) }

func at(values []float32, slot int) float64 {
	if slot < 0 || slot >= len(values) {
		return 0
	}
	return float64(values[slot])
}

// Top returns up to n tools with a fit above least, best first.
func (f *Fits) Top(n int, least float64) []Match {
	top := make([]Match, 0, min(n, 16)+1)
	for slot, value := range f.fit {
		fit := float64(value)
		if fit <= least {
			continue
		}
		i, _ := slices.BinarySearchFunc(top, fit, func(m Match, fit float64) int { return cmp.Or(cmp.Compare(fit, m.Fit), -1) })
		if top = slices.Insert(top, i, Match{f.search.extent.First + int64(slot), fit}); len(top) >= n {
			top, least = top[:n], top[n-1].Fit
		}
	}
	return top
}

// Best returns the tool that fits best, or the zero value.
func (f *Fits) Best() Match {
	if top := f.Top(1, 0); len(top) > 0 {
		return top[0]
	}
	return Match{}
}

// Bare reports whether the text has only one word to go by.
func (f *Fits) Bare() bool { return len(f.terms) == 1 }

// Within returns the fits of a text that is read in a context, which has the
// given share in each. A context cannot make a tool fit that does not by itself.
func (f *Fits) Within(context *Fits, share float64) *Fits {
	mixed := *f
	mixed.fit = make([]float32, len(f.fit))
	for slot, fit := range f.fit {
		mixed.fit[slot] = fit + float32(share)*(min(context.fit[slot], 2*fit)-fit)
	}
	return &mixed
}

// Evidence is what a tool's fit rests on.
type Evidence struct {
	// Matched holds the words of the need that the tool's text has, or has a kin of.
	Matched []string `json:"matched"`
	// Words and Meaning are the fits by each alone, and Past is what the
	// requests that the tool has served add.
	Words   float64 `json:"words"`
	Meaning float64 `json:"meaning"`
	Past    float64 `json:"past"`
}

// Evidence returns what the fit of the tool with a key rests on.
func (f *Fits) Evidence(key int64) Evidence {
	slot, _ := f.search.slot(key)
	e := Evidence{Matched: []string{}, Words: Round(at(f.words, slot)), Meaning: Round(at(f.meaning, slot)), Past: Round(at(f.past, slot))}
	for _, t := range f.terms {
		if slices.ContainsFunc(t.forms, func(k form) bool { return slices.Contains(f.search.lists[k.term].slots, int32(slot)) }) {
			e.Matched = append(e.Matched, t.word)
		}
	}
	return e
}
