package plugins

import (
	"context"
	"database/sql"
)

// Query runs a read-only SQL query and hands its rows to read, which need not
// close them. It stops when ctx ends. docs/schema.md lists the public names.
func (r *Registry) Query(ctx context.Context, query string, read func(*sql.Rows) error) error {
	st, err := r.current(ctx)
	if err != nil {
		return err
	}
	return st.store.Query(ctx, query, read)
}
