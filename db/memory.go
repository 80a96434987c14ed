package db

import (
	"context"

	"github.com/plugins/plugins/internal/fault"
)

// Memory is the path of a database that lives only as long as its store.
const Memory = ":memory:"

// OpenMemory returns an empty store that keeps nothing.
func OpenMemory(ctx context.Context, root string) (*Store, error) {
	reason := fault.New(fault.DatabaseReadOnly, "the database is in memory")
	return (&Store{path: Memory, root: root, unwritable: reason}).InMemory(ctx)
}

// Abandon is [Store.InMemory] for a store whose file has stopped taking writes,
// for the given reason.
func (s *Store) Abandon(ctx context.Context, reason error) (*Store, error) {
	return (&Store{pool: s.pool, path: s.path, root: s.root, unwritable: reason}).InMemory(ctx)
}
