package score

import "github.com/plugins/plugins/internal/words"

// matchEffects lowers the fit of the tools that deal with the right thing in the
// wrong way. Most ways of reading are alike, but each way of changing is its own.
func (s *Search) matchEffects(f *Fits) {
	f.asked = words.Asked(words.Tokens(f.text))
	left := float32(wrongForOrder)
	if f.asked == words.Reads {
		left = wrongForQuestion
	}
	var does []bool
	other := float32(otherChange)
	if f.asked == words.Creates {
		other = otherMaking
	}
	if f.asked != 0 && f.asked&words.Reads == 0 {
		does = f.doers()
	}
	for slot, effects := range s.effects {
		if !effects.Allows(f.asked) {
			f.fit[slot] *= left
		} else if does != nil && !does[slot] {
			f.fit[slot] *= other
		}
	}
}

// doers marks, by slot, the tools that have the verb of an order or a kin of it.
// It returns nil if the text starts with no verb.
func (f *Fits) doers() []bool {
	if len(f.terms) == 0 || !words.IsVerb(f.terms[0].word) || !f.terms[0].telling() {
		return nil
	}
	does := make([]bool, len(f.fit))
	for _, k := range f.terms[0].forms {
		for _, slot := range f.search.lists[k.term].slots {
			does[slot] = true
		}
	}
	return does
}
