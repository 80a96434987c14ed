package score

import (
	"context"
	"database/sql"
	_ "embed"
	"math"
	"slices"
	"strings"

	"github.com/plugins/plugins/internal/model"
	"github.com/plugins/plugins/internal/words"
)

//go:embed served.sql
var servedSQL string

// recalledWords is how many words of a request are looked for in the past.
const recalledWords = 32

// maxNewcomers is how many of a need's best tools may be credited for having no past.
const maxNewcomers = 5

// lesson is a request that a tool has served.
type lesson struct {
	slot    int
	request string
	terms   []term
	vector  []byte
}

// matchPast raises the fit of the tools that have served a request much like a
// text. A vague likeness counts for nothing, or having any past at all would
// lift a tool over the newcomers.
func (s *Search) matchPast(ctx context.Context, all []*Fits) error {
	lessons, err := s.recall(all[0])
	if err != nil || len(lessons) == 0 {
		return err
	}
	if err := s.study(ctx, lessons); err != nil {
		return err
	}
	for _, f := range all {
		f.past = make([]float32, len(f.fit))
		var most float32
		for _, l := range lessons {
			shared := s.cosine(f.terms, l.terms)
			like := shared
			if v := s.sources.Vectors; v != nil {
				like = pastWords*shared + (1-pastWords)*float64(v.likeness(f.vector, l.vector))
			}
			gain := float32(pastWeight*max(0, like-pastFrom) + repeatWeight*max(0, shared-repeatFrom))
			f.past[l.slot] = max(f.past[l.slot], gain) + min(f.past[l.slot], gain)*pastMore
			most = max(most, f.past[l.slot])
		}
		if err := s.creditNewcomers(f, min(most, newcomerCredit)); err != nil {
			return err
		}
		for slot, past := range f.past {
			f.fit[slot] += past
		}
	}
	return nil
}

// creditNewcomers gives the best tools that have served nothing yet what a past
// would likely have brought them. To have no past is not to have a bad one.
func (s *Search) creditNewcomers(f *Fits, credit float32) error {
	if credit == 0 {
		return nil
	}
	top := f.Top(maxNewcomers, 0)
	for _, m := range top {
		served, err := s.tx.HasServed(m.Key)
		if err != nil {
			return err
		}
		// A weak fit gains little, lest this cover a need that nothing does.
		if slot, _ := s.slot(m.Key); !served {
			f.past[slot] = min(credit*float32(m.Fit/top[0].Fit), float32(newcomerShare*m.Fit*m.Fit))
		}
	}
	return nil
}

// recall returns the served requests that share most with a text.
func (s *Search) recall(f *Fits) (lessons []*lesson, err error) {
	var phrases []string
	for _, t := range f.terms {
		if t.use != target && !words.IsLight(t.word) && len(phrases) < recalledWords {
			// A run without spaces is one token there, so it is found by how it starts.
			phrase := `"` + t.word + `"`
			if strings.ContainsFunc(t.word, words.Unspaced) {
				phrase += "*"
			}
			phrases = append(phrases, phrase)
		}
	}
	if len(phrases) == 0 {
		return nil, nil
	}
	rows, err := s.tx.Query(servedSQL,
		sql.Named("words", strings.Join(phrases, " OR ")), sql.Named("checkout", s.tx.Checkout), sql.Named("most", recalled))
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	for rows.Next() {
		var key int64
		var request string
		if err := rows.Scan(&key, &request); err != nil {
			return nil, err
		}
		if slot, ok := s.slot(key); ok {
			lessons = append(lessons, &lesson{slot: slot, request: words.Clip(request, viewBytes)})
		}
	}
	return lessons, rows.Err()
}

// study finds the terms of each lesson, and its vector if there is a model.
func (s *Search) study(ctx context.Context, lessons []*lesson) error {
	var stems, requests []string
	for _, l := range lessons {
		l.terms, requests = s.terms(l.request), append(requests, gloss(l.request))
		for _, t := range l.terms {
			stems = append(stems, t.stem())
		}
	}
	v := s.sources.Vectors
	if err := s.fetch(stems); err != nil || v == nil {
		return err
	}
	vectors, err := v.encoder.Cache.Embed(ctx, v.encoder.Model, requests, model.Query, nil)
	for i, vector := range vectors {
		lessons[i].vector = vector
	}
	return err
}

// cosine is the cosine of two texts' words.
func (s *Search) cosine(a, b []term) float64 {
	var shared, lengthA, lengthB float64
	for _, t := range a {
		lengthA += math.Pow(s.importance(t), 2)
		if i := slices.IndexFunc(b, func(u term) bool { return u.stem() == t.stem() }); i >= 0 {
			shared += s.importance(t) * s.importance(b[i])
		}
	}
	for _, t := range b {
		lengthB += math.Pow(s.importance(t), 2)
	}
	if shared == 0 {
		return 0
	}
	return shared / math.Sqrt(lengthA*lengthB)
}
