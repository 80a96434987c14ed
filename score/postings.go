package score

import (
	"database/sql"
	"math"
	"strconv"
	"strings"

	"github.com/plugins/plugins/db"
	"github.com/plugins/plugins/internal/words"
)

// postings lists the tools that hold a term.
type postings struct {
	slots   []int32
	weights []float32
	// shares holds how much of each tool's name the term makes.
	shares []float32
	// tools counts them, a passing mention as a fraction.
	tools float64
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
