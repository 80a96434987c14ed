package plugins

import (
	"context"
	"database/sql"
)

// Query runs a read-only SQL query and hands its rows to read, which need not
// close them. The args are bound to its parameters. It stops when ctx ends.
// docs/schema.md lists the public names.
func (r *Registry) Query(ctx context.Context, query string, read func(*sql.Rows) error, args ...any) error {
	st, err := r.current(ctx)
	if err != nil {
		return err
	}
	return st.store.Query(ctx, query, read, args...)
}
