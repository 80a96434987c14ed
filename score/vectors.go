package score

import (
	"cmp"
	"context"
	"iter"
	"slices"
	"sync"

	"github.com/plugins/plugins/db"
	"github.com/plugins/plugins/internal/model"
	"github.com/plugins/plugins/internal/words"
)

// Vectors are the sentence vectors of one generation of the catalog.
type Vectors struct {
	encoder Encoder
	set     db.VectorSet
	blocks  []db.VectorBlock
}

// stored is the vector of one view of a tool.
type stored struct {
	key     int64
	effects words.Effects
	vector  []byte
}

// each yields the vectors of some blocks.
func (v *Vectors) each(blocks []db.VectorBlock) iter.Seq[stored] {
	size := 2 + model.PackedSize(v.encoder.Model.Dimensions())
	return func(yield func(stored) bool) {
		for _, b := range blocks {
			for rest := b.Vectors; len(rest) >= size; rest = rest[size:] {
				if !yield(stored{b.Block + int64(rest[0]), words.Effects(rest[1]), rest[2:size]}) {
					return
				}
			}
		}
	}
}

// of returns the vector of a tool as a whole, or one like no other.
func (v *Vectors) of(key int64) []byte {
	i, _ := slices.BinarySearchFunc(v.blocks, key/db.BlockKeys*db.BlockKeys, func(b db.VectorBlock, block int64) int { return cmp.Compare(b.Block, block) })
	for view := range v.each(v.blocks[i:]) {
		if view.key == key {
			return view.vector
		}
	}
	return make([]byte, model.PackedSize(v.encoder.Model.Dimensions()))
}

// likeness is the cosine on a scale that all models share: 0 for unrelated
// texts, and 1 for a request and a plain description of just that job.
func (v *Vectors) likeness(a, b []byte) float32 {
	return (model.Similarity(a, b) - float32(v.set.Unrelated)) / float32(v.set.Matching-v.set.Unrelated)
}

// VectorIndex keeps a catalog's vectors in the database, and the latest in
// memory. The zero value is ready, and safe for concurrent use.
type VectorIndex struct {
	mu      sync.Mutex
	vectors *Vectors
}

// Current returns the vectors of the catalog that tx sees, or nil if
// [VectorIndex.Embed] has yet to make them.
func (ix *VectorIndex) Current(tx *db.Tx, encoder Encoder) (*Vectors, error) {
	ix.mu.Lock()
	defer ix.mu.Unlock()
	current := func(set db.VectorSet) bool { return set.Generation == tx.Generation && set.Model == encoder.Model.ID() }
	if ix.vectors != nil && current(ix.vectors.set) {
		return ix.vectors, nil
	}
	set, err := tx.VectorSet()
	if err != nil || !current(set) {
		return nil, err
	}
	blocks, err := tx.VectorBlocks()
	if err != nil {
		return nil, err
	}
	ix.vectors = &Vectors{encoder, set, blocks}
	return ix.vectors, nil
}

// Embed brings the vectors up to date with the catalog, and holds no transaction
// while the model works. An interrupted call resumes. Unless it may wait for
// another that is at it, it fails with [db.ErrLocked].
func (ix *VectorIndex) Embed(ctx context.Context, store *db.Store, encoder Encoder, wait bool, progress func(done, total int)) error {
	unlock, err := store.Lock(ctx, "embed", wait)
	if err != nil {
		return err
	}
	defer unlock()
	job := embedding{Vectors: &Vectors{encoder: encoder}}
	if err := store.Read(ctx, job.plan); err != nil || job.complete {
		return err
	}
	if err := job.run(ctx, progress); err != nil {
		return err
	}
	ix.mu.Lock()
	ix.vectors = job.Vectors
	ix.mu.Unlock()
	if store.ReadOnly() {
		return nil
	}
	for _, i := range job.stale {
		if err := store.Write(ctx, func(tx *db.Tx) error { return tx.SaveVectorBlock(job.blocks[i]) }); err != nil {
			return err
		}
	}
	return store.Write(ctx, func(tx *db.Tx) error { return tx.SaveVectorSet(job.set, job.blocks) })
}

// embedding is one call of [VectorIndex.Embed].
type embedding struct {
	*Vectors
	complete bool
	// stale holds the indexes of the blocks to make, and texts what goes into them.
	stale  []int
	texts  []string
	owners []owner
}

type owner struct {
	block   int
	offset  byte
	effects words.Effects
}

func (j *embedding) plan(tx *db.Tx) error {
	j.set = db.VectorSet{Generation: tx.Generation, Model: j.encoder.Model.ID()}
	old, err := tx.VectorSet()
	if j.complete = old.Generation == j.set.Generation && old.Model == j.set.Model; err != nil || j.complete {
		return err
	}
	stored, err := tx.VectorBlocks()
	if err != nil {
		return err
	}
	if j.blocks, err = tx.WantedBlocks(j.set.Model); err != nil {
		return err
	}
	for i, block := range j.blocks {
		if k := slices.IndexFunc(stored, func(b db.VectorBlock) bool { return b.Digest == block.Digest }); k >= 0 {
			j.blocks[i] = stored[k]
		} else if err := j.planBlock(tx, i); err != nil {
			return err
		}
	}
	return nil
}

func (j *embedding) planBlock(tx *db.Tx, i int) error {
	j.stale = append(j.stale, i)
	keys := make([]int64, db.BlockKeys)
	for k := range keys {
		keys[k] = j.blocks[i].Block + int64(k)
	}
	entries, err := tx.Described(keys)
	for _, e := range entries {
		if !routable(e) {
			continue
		}
		for _, text := range views(e) {
			j.texts, j.owners = append(j.texts, text), append(j.owners, owner{i, byte(e.Key - j.blocks[i].Block), effects(e)})
		}
	}
	return err
}

func (j *embedding) run(ctx context.Context, progress func(done, total int)) error {
	vectors, err := j.encoder.Cache.Embed(ctx, j.encoder.Model, j.texts, model.Passage, progress)
	if err != nil {
		return err
	}
	for i, o := range j.owners {
		b := &j.blocks[o.block]
		b.Vectors = append(append(b.Vectors, o.offset, byte(o.effects)), vectors[i]...)
	}
	j.set.Unrelated, j.set.Matching, err = j.encoder.gauge(ctx)
	return err
}

// gauge measures the model's mean cosine between unrelated texts and between
// matching ones. Models differ widely: some put all text above 0.7.
func (e Encoder) gauge(ctx context.Context) (unrelated, matching float64, err error) {
	requests, err := e.Cache.Embed(ctx, e.Model, []string{
		"unpack this zip file", "will it rain tomorrow", "sort the rows by date", "turn off the kitchen lights",
		"find spelling mistakes in my essay", "how much disk space is left", "play some jazz", "book a table for two",
	}, model.Query, nil)
	if err != nil {
		return 0, 0, err
	}
	tools, err := e.Cache.Embed(ctx, e.Model, []string{
		"unzip: Extract the files of a zip archive.", "forecast: Get the weather and the chance of rain for the coming days.",
		"sort: Order the rows of a table by a column.", "lights: Switch the lights of a room on or off.",
		"spell: Check a text for spelling errors.", "disk usage: Show the free and used space of each disk.",
		"player: Play music by artist or genre.", "reserve: Book a table at a restaurant.",
	}, model.Passage, nil)
	if err != nil {
		return 0, 0, err
	}
	n := float64(len(tools))
	for i, request := range requests {
		for k, tool := range tools {
			if cosine := float64(model.Similarity(request, tool)); i == k {
				matching += cosine / n
			} else {
				unrelated += cosine / (n * (n - 1))
			}
		}
	}
	// A model that cannot tell them apart must not have its noise magnified.
	return unrelated, max(matching, unrelated+0.05), nil
}
