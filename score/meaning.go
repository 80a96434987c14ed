package score

import (
	"context"
	"strings"

	"github.com/plugins/plugins/db"
	"github.com/plugins/plugins/internal/model"
	"github.com/plugins/plugins/internal/words"
)

// Encoder turns texts into sentence vectors.
type Encoder struct {
	Model *model.Model
	// Cache keeps the vectors of tools and of the requests that they served.
	Cache model.Store
}

// viewBytes is how much of a tool's text goes into one vector.
const viewBytes = 600

// views returns the texts whose vectors stand for an entry.
func views(e *db.Entry) []string {
	name, _, _ := strings.Cut(e.Name, "@")
	name = words.Spaced(name)
	return []string{words.Clip(name+": "+e.Description, viewBytes)}
}

// Embed is a seam.
var Embed = func(ctx context.Context, e Encoder, texts []string) ([][]byte, error) {
	vectors, err := e.Model.Embed(ctx, texts, model.Query)
	packed := make([][]byte, len(vectors))
	for i, v := range vectors {
		packed[i] = model.Pack(v)
	}
	return packed, err
}

// matchMeaning mixes each text's fit by meaning into its fit.
func (s *Search) matchMeaning(ctx context.Context, all []*Fits) error {
	v := s.sources.Vectors
	texts := make([]string, len(all))
	for i, f := range all {
		texts[i] = f.text
	}
	vectors, err := Embed(ctx, v.encoder, texts)
	if err != nil {
		return err
	}
	for i, f := range all {
		f.vector, f.meaning = vectors[i], make([]float32, len(s.hidden))
	}
	for key, vector := range v.all() {
		if slot, ok := s.slot(key); ok {
			for _, f := range all {
				f.meaning[slot] = max(f.meaning[slot], v.likeness(f.vector, vector))
			}
		}
	}
	for _, f := range all {
		for slot, meaning := range f.meaning {
			f.fit[slot] = float32(wordShare)*f.words[slot] + float32(1-wordShare)*meaning
		}
	}
	return nil
}
