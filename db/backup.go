package db

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/jmoiron/sqlx"

	"github.com/plugins/plugins/internal/fault"
)

// OnDisk returns why the store is only a stand-in in memory for its file, or nil.
func (s *Store) OnDisk() error {
	if s.pin != nil {
		return s.unwritable
	}
	return nil
}

// Backup writes one consistent state of the database to a new file, while others
// go on writing. The file appears whole or not at all, for its owner alone.
func (s *Store) Backup(ctx context.Context, path string) error {
	if _, err := os.Lstat(path); err == nil {
		return fault.New(fault.InvalidInput, "%s exists already; choose another name", path)
	}
	temporary, err := os.CreateTemp(filepath.Dir(path), ".plugins-backup-*")
	if err != nil {
		return fault.New(fault.InvalidInput, "cannot write in %s: %w", filepath.Dir(path), errors.Unwrap(err))
	}
	defer os.Remove(temporary.Name())
	if err := temporary.Close(); err != nil {
		return err
	}
	backup := &Store{path: path}
	uri := fileURI(temporary.Name(), "")
	if _, err = s.pool.ExecContext(ctx, "VACUUM INTO ?", uri); diskFull(err) {
		return backup.explain(err)
	} else if err != nil {
		return s.explain(err)
	}
	// A copy comes out in rollback mode, in which a restored database would make readers wait.
	if err := backup.connect(ctx, uri, backup.useWAL); err != nil {
		return backup.explain(err)
	}
	if err := backup.Close(); err != nil {
		return err
	}
	return os.Rename(temporary.Name(), path)
}

// Health is the result of checking a database.
type Health struct {
	Path  string `json:"path"`
	Bytes int64  `json:"bytes"`
	// Schema is the number of migrations applied.
	Schema int `json:"schema"`
	// Runs counts all runs, and LoggedRuns those that are not rolled up yet.
	Runs       int `json:"runs"`
	LoggedRuns int `json:"logged_runs"`
	// OK is true if there are no problems.
	OK       bool     `json:"ok"`
	Problems []string `json:"problems"`
}

// checks each return one line for each problem that they find.
var checks = [...]string{
	`SELECT integrity_check FROM pragma_integrity_check WHERE integrity_check <> 'ok' LIMIT 20`,
	`SELECT count(*) || ' rows of ' || "table" || ' refer to rows missing from ' || parent
	 FROM pragma_foreign_key_check GROUP BY "table", parent`,
	`SELECT 'the totals of ' || plugin_id || ' are lower than its runs in the log'
	 FROM (SELECT plugin_id, count(*) AS runs, sum(ok) AS ok FROM run_log GROUP BY plugin_id) l
	 LEFT JOIN (SELECT * FROM run_tally WHERE day = '') t USING (plugin_id)
	 WHERE t.runs IS NULL OR t.runs < l.runs OR t.ok < l.ok LIMIT 20`,
	`SELECT 'the reliability of ' || plugin_id || ' disagrees with its totals'
	 FROM reliability r LEFT JOIN (SELECT * FROM run_tally WHERE day = '') t USING (plugin_id)
	 WHERE r.ok NOT BETWEEN 0 AND r.runs OR r.runs > coalesce(t.runs, 0) LIMIT 20`,
	`SELECT 'the totals by day do not add up to the totals by tool'
	 WHERE (SELECT total(runs) FROM run_tally WHERE plugin_id = '') + (SELECT total(runs) FROM imported_totals)
	    <> (SELECT total(runs) FROM run_tally WHERE day = '')`,
}

// Check reads the whole database, and tests its structure and that its totals agree.
func (s *Store) Check(ctx context.Context) (*Health, error) {
	h := &Health{Path: s.path, Problems: []string{}}
	err := s.Read(ctx, func(tx *Tx) error {
		for _, check := range checks {
			var problems []string
			if err := sqlx.SelectContext(ctx, tx, &problems, check); err != nil {
				return fmt.Errorf("check the database: %w", err)
			}
			h.Problems = append(h.Problems, problems...)
		}
		return tx.QueryRow(`
			SELECT page_count * page_size, user_version,
			       (SELECT coalesce(sum(runs), 0) FROM run_tally WHERE day = ''), (SELECT count(*) FROM run_log)
			FROM pragma_page_count, pragma_page_size, pragma_user_version`).Scan(&h.Bytes, &h.Schema, &h.Runs, &h.LoggedRuns)
	})
	if fault.Code(err) == fault.DatabaseDamaged {
		h.Problems, err = append(h.Problems, err.Error()), nil
	}
	h.OK = len(h.Problems) == 0
	return h, err
}
