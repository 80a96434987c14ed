package plugins

import (
	"context"
	"path/filepath"
	"strings"

	"github.com/plugins/plugins/db"
)

// Health is the result of [Registry.CheckDatabase].
type Health = db.Health

// Backup copies the database to a new file, and returns its absolute path. An
// empty path selects a dated name beside the database. Others may write meanwhile.
func (r *Registry) Backup(ctx context.Context, path string) (string, error) {
	if path == "" {
		path = strings.TrimSuffix(r.options.DB, ".db") + r.options.Now().UTC().Format("-20060102T150405.000Z") + ".db"
	}
	path, err := filepath.Abs(path)
	if err == nil {
		err = r.file.OnDisk()
	}
	if err != nil {
		return "", err
	}
	return path, r.file.Backup(ctx, path)
}

// CheckDatabase reads the whole database, and tests its structure and that its
// totals agree. What it finds is in the result, and is not an error.
func (r *Registry) CheckDatabase(ctx context.Context) (*Health, error) {
	if err := r.file.OnDisk(); err != nil {
		return nil, err
	}
	return r.file.Check(ctx)
}
