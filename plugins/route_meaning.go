package plugins

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/plugins/plugins/db"
	"github.com/plugins/plugins/internal/model"
	"github.com/plugins/plugins/score"
)

// catchUp is how long a route that may not wait gives the model for a few new tools.
const catchUp = 100 * time.Millisecond

var errIndexing = errors.New("the model has not read all the tools yet; `plugins scan` waits for that")

// meaning holds a registry's sentence model and vectors.
type meaning struct {
	mu      sync.Mutex
	model   *model.Model
	vectors score.VectorIndex
}

func (m *meaning) close() {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.model != nil {
		_ = m.model.Close() // only unmaps a file
	}
}

// encoder returns the sentence model, if there is one that works. Until there
// is, each call looks again, so that a server notices a pull.
func (r *Registry) encoder() (score.Encoder, bool) {
	r.meaning.mu.Lock()
	defer r.meaning.mu.Unlock()
	store := model.Store{Dir: r.places.Cache}
	if r.meaning.model == nil {
		var err error
		r.meaning.model, err = store.Open(r.options.getenv(model.Variable))
		if err != nil && !errors.Is(err, model.ErrOff) && !errors.Is(err, model.ErrNone) {
			r.warn("routing by words alone: " + err.Error())
		}
	}
	return score.Encoder{Model: r.meaning.model, Cache: store}, r.meaning.model != nil
}

// embed has the model, if there is one, read the tools that are new to it. The
// catalog is usable without, so only an interrupt is an error.
func (r *Registry) embed(ctx context.Context, st *state) error {
	if encoder, ok := r.encoder(); ok {
		if err := r.meaning.vectors.Embed(ctx, st.store, encoder, true, r.embedding); err != nil && ctx.Err() == nil {
			r.warn("routing by words alone: " + err.Error())
		}
	}
	return ctx.Err()
}

func (r *Registry) embedding(done, total int) {
	r.options.Progress("reading tools with the model", int64(done), int64(total))
}

// withVectors calls do with a snapshot and its vectors, which it makes if they
// are missing. It never waits for another process that is making them.
func (r *Registry) withVectors(ctx context.Context, st *state, encoder score.Encoder, noWait bool, do func(*db.Tx, *score.Vectors) error) error {
	begun := false
	read := func(tx *db.Tx) error {
		vectors, err := r.meaning.vectors.Current(tx, encoder)
		if err != nil {
			return err
		} else if vectors != nil {
			return do(tx, vectors)
		}
		set, err := tx.VectorSet()
		begun = set.Model == encoder.Model.ID()
		return errors.Join(err, errIndexing)
	}
	if err := st.store.Read(ctx, read); !errors.Is(err, errIndexing) || noWait && !begun {
		return err
	}
	limited := ctx
	if noWait {
		var cancel func()
		limited, cancel = context.WithTimeout(ctx, catchUp)
		defer cancel()
	}
	err := r.meaning.vectors.Embed(limited, st.store, encoder, false, r.embedding)
	if err != nil && !errors.Is(err, db.ErrLocked) && limited.Err() == nil {
		r.unrecorded(err) // vectors that were made but not saved still serve
	}
	return st.store.Read(ctx, read)
}
