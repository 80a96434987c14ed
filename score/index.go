// Package score says how well a tool fits a need, and holds the formula that
// decides among the tools that fit.
//
// It is a part of package plugins and may change.
package score

import (
	"context"
	"strings"

	"github.com/plugins/plugins/db"
	"github.com/plugins/plugins/internal/words"
)

// Indexer keeps the word index in step with the catalog.
type Indexer struct{}

// Version implements [db.Indexer].
func (Indexer) Version() string { return "1" }

// Prepare implements [db.Indexer].
func (Indexer) Prepare(_ context.Context, batch []*db.Entry) (func(*db.Tx) error, error) {
	var stemmer words.Stemmer
	tokens := make([]string, len(batch))
	for i, e := range batch {
		tokens[i] = strings.Join(stemmer.Terms(e.Name+" "+e.Description), " ")
	}
	return func(tx *db.Tx) error { return tx.Index(batch, tokens) }, nil
}
