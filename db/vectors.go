package db

import (
	"context"
	"database/sql"
	"os"
	"slices"
	"strings"

	sqlite3 "modernc.org/sqlite/lib"
)

// VectorKey is the hash of a text.
type VectorKey [16]byte

// Vectors is the user's cache of one model's vectors, in a file of its own
// that all workspaces share. Whatever it holds can be computed again, so no
// method fails: a damaged file is replaced, and what cannot be read or written
// is a miss. It is not safe for concurrent use, but the file is.
type Vectors struct {
	path       string
	pool       *sql.DB // nil if the file cannot be used
	unwritable bool
	replaced   bool
}

// The file keeps a rollback journal, as a reader of WAL would need to write.
const (
	vectorPragmas = "_pragma=busy_timeout(3000)&_pragma=synchronous(NORMAL)&_txlock=immediate"
	vectorSchema  = "CREATE TABLE IF NOT EXISTS vectors (key BLOB PRIMARY KEY, vector BLOB NOT NULL) STRICT"
)

// OpenVectors opens or creates the cache at path. The caller closes it.
func OpenVectors(ctx context.Context, path string) *Vectors {
	v := &Vectors{path: path}
	v.connect(ctx)
	return v
}

func (v *Vectors) connect(ctx context.Context) {
	v.unwritable = create(v.path) != nil
	var err error
	if v.pool, err = sql.Open("sqlite", fileURI(v.path, vectorPragmas)); err == nil {
		_, err = v.pool.ExecContext(ctx, vectorSchema)
	}
	v.handle(ctx, err)
}

// handle replaces a damaged file, once. After any other error it gives the
// file up, so that a lock which is never released is waited for only once.
func (v *Vectors) handle(ctx context.Context, err error) {
	if err == nil {
		return
	}
	v.Close()
	code := resultCode(err)
	if (code == sqlite3.SQLITE_CORRUPT || code == sqlite3.SQLITE_NOTADB) && !v.replaced && os.Remove(v.path) == nil {
		v.replaced = true
		v.connect(ctx)
	}
}

// Get returns the vector of each key, or nil where there is none.
func (v *Vectors) Get(ctx context.Context, keys []VectorKey) [][]byte {
	found := make(map[VectorKey][]byte, len(keys))
	// Short reads, as a writer waits for them.
	for chunk := range slices.Chunk(keys, 128) {
		if v.pool != nil {
			v.handle(ctx, v.read(ctx, chunk, found))
		}
	}
	vectors := make([][]byte, len(keys))
	for i, key := range keys {
		vectors[i] = found[key]
	}
	return vectors
}

func (v *Vectors) read(ctx context.Context, keys []VectorKey, found map[VectorKey][]byte) error {
	args := make([]any, len(keys))
	for i := range keys {
		args[i] = keys[i][:]
	}
	rows, err := v.pool.QueryContext(ctx, "SELECT key, vector FROM vectors WHERE key IN (?"+strings.Repeat(",?", len(keys)-1)+")", args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		var key, vector []byte
		if err := rows.Scan(&key, &vector); err != nil {
			return err
		}
		if len(key) == len(VectorKey{}) {
			found[VectorKey(key)] = vector
		}
	}
	return rows.Err()
}

// Put saves the vector of each key, in one transaction.
func (v *Vectors) Put(ctx context.Context, keys []VectorKey, vectors [][]byte) {
	if v.pool != nil && !v.unwritable && len(keys) > 0 {
		v.handle(ctx, v.write(ctx, keys, vectors))
	}
}

func (v *Vectors) write(ctx context.Context, keys []VectorKey, vectors [][]byte) error {
	tx, err := v.pool.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }()
	for i := range keys {
		if _, err := tx.ExecContext(ctx, "INSERT OR REPLACE INTO vectors VALUES (?, ?)", keys[i][:], vectors[i]); err != nil {
			return err
		}
	}
	return tx.Commit()
}

// Close releases the file.
func (v *Vectors) Close() {
	if v.pool != nil {
		_ = v.pool.Close()
		v.pool = nil
	}
}
