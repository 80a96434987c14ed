package score

import (
	"cmp"
	"database/sql"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/plugins/plugins/db"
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

// postings lists the tools that hold a term.
type postings struct {
	slots   []int32
	weights []float32
	// shares holds how much of each tool's name the term makes.
	shares []float32
	// tools counts them, a passing mention as a fraction.
	tools float64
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

// fetch reads the postings of the terms that are not yet known.
func (s *Search) fetch(terms []string) error {
	var wanted []string
	for _, term := range terms {
		if s.lists[term] == nil {
			s.lists[term] = new(postings)
			wanted = append(wanted, term)
		}
	}
	if len(wanted) == 0 {
		return nil
	}
	var tokens, keys string
	if err := s.tx.QueryRow(postingsSQL, sql.Named("terms", db.AsJSON(wanted))).Scan(&tokens, &keys); err != nil {
		return err
	}
	for token := range strings.FieldsSeq(tokens) {
		var digits string
		digits, keys, _ = strings.Cut(keys, " ")
		key, err := strconv.ParseInt(digits, 10, 64)
		if err != nil {
			return err
		}
		if slot, ok := s.slot(key); ok {
			term, letters, _ := strings.Cut(token, ".")
			s.effects[slot] = words.Effects(letters[0] - 'a')
			s.lists[term].add(slot, letters[1:])
		}
	}
	return nil
}

// add takes the letter of the term's weight and, if it is in the name, that of the name's length.
func (p *postings) add(slot int, letters string) {
	weight, share := float32(letters[0]-'a'+1)/levels, float32(0)
	if len(letters) > 1 {
		share = 1 / (float32(letters[1]-'a'+1) + namePadding)
	}
	p.slots, p.weights, p.shares = append(p.slots, int32(slot)), append(p.weights, weight), append(p.shares, share)
	p.tools += min(1, 2*float64(weight))
}

// rarity is a term's inverse document frequency, from 1 for a term of one tool
// toward 0. Imagined tools that lack the term keep it from vanishing in a small catalog.
func (s *Search) rarity(term string) float64 {
	tools := float64(s.extent.Count) + priorTools
	return math.Log(1+tools/max(1, s.lists[term].tools)) / math.Log(1+tools)
}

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
