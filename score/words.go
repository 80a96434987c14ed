package score

import (
	"math"
	"slices"

	"github.com/plugins/plugins/internal/words"
)

// matchWords sets each text's fit by words.
func (s *Search) matchWords(all []*Fits) error {
	var terms []string
	for _, f := range all {
		if verb, ok := f.verb(); ok && !words.IsGeneric(verb.word) {
			terms = append(terms, verbTerm(verb.stem()))
		}
		for _, t := range f.terms {
			for _, k := range t.forms {
				terms = append(terms, k.term)
			}
		}
	}
	if err := s.fetch(terms); err != nil {
		return err
	}
	meant, err := s.corrections(all[0].terms)
	if err != nil {
		return err
	}
	credit := make([]float32, len(s.hidden))
	for _, f := range all {
		f.words = make([]float32, len(s.hidden))
		var squares, rarest float64
		for i, t := range f.terms {
			if stem, ok := meant[t.word]; ok {
				f.terms[i].forms = append(f.terms[i].forms, form{stem, typoWeight})
			}
			squares, rarest = squares+math.Pow(s.importance(t), 2), max(rarest, s.rarity(t.stem()))
		}
		// The padding keeps one weak word from making a perfect fit.
		length := math.Sqrt(squares + padding*rarest*rarest)
		for i, t := range slices.Backward(f.terms) {
			if _, ok := f.verb(); ok && i == 0 {
				s.doubt(f, t)
			}
			s.addTerm(f, credit, t, s.importance(t)/length)
		}
		s.addNames(f, credit)
	}
	return nil
}

// verb returns the verb that a text starts with, if it goes on to say what on.
func (f *Fits) verb() (term, bool) {
	if len(f.terms) < 2 || !words.IsVerb(f.terms[0].word) {
		return term{}, false
	}
	return f.terms[0], slices.ContainsFunc(f.terms[1:], term.telling)
}

// doubt marks the tools that have nothing but a text's verb. That is enough only
// if it is the tool's own verb and a telling one: "deploy the app" fits a tool
// that deploys, but "order a pizza" none that refunds orders.
func (s *Search) doubt(f *Fits, verb term) {
	f.doubted = make([]bool, len(f.words))
	for slot, fit := range f.words {
		f.doubted[slot] = fit == 0
	}
	if !words.IsGeneric(verb.word) {
		for _, slot := range s.lists[verbTerm(verb.stem())].slots {
			f.doubted[slot] = false
		}
	}
}

// importance is how much a word says about the job. One that no tool has counts
// against them all, unless it is a detail such as a file's name.
func (s *Search) importance(t term) float64 {
	stem := t.stem()
	weight := s.rarity(stem) * (1 + math.Log(float64(t.count))/2)
	known := len(s.lists[stem].slots) > 0
	switch {
	case t.use == quoted, t.use < plain && !known:
		return weight * ignoredWeight
	case t.use == target:
		return weight * targetWeight
	case t.use == detail:
		return weight * detailWeight
	case words.IsLight(t.word):
		return weight * lightWeight
	}
	return weight
}

// addTerm credits each tool once, for the best form of the word that it has.
// It leaves credit all zero, as it found it.
func (s *Search) addTerm(f *Fits, credit []float32, t term, scale float64) {
	own := s.rarity(t.stem())
	for _, k := range t.forms {
		list := s.lists[k.term]
		factor := float32(scale * k.weight * min(1, s.rarity(k.term)/own))
		for i, slot := range list.slots {
			credit[slot] = max(credit[slot], factor*list.weights[i])
		}
	}
	for _, k := range t.forms {
		for _, slot := range s.lists[k.term].slots {
			if f.doubted != nil && f.doubted[slot] {
				credit[slot] *= verbAlone
			}
			f.words[slot] += credit[slot]
			credit[slot] = 0
		}
	}
}
