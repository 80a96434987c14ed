package db

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/jmoiron/sqlx"
	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"

	"github.com/plugins/plugins/internal/fault"
)

// maxValueBytes bounds one string or blob that a query may build.
const maxValueBytes = 64 << 20

// Reports calls do with a connection of its own, on which nothing can be written
// and the public views describe the store's checkout.
func (s *Store) Reports(ctx context.Context, do func(*sqlx.Conn) error) error {
	pool, err := sqlx.Open("sqlite", s.uri+"&_pragma=busy_timeout(30000)")
	if err != nil {
		return err
	}
	defer pool.Close()
	conn, err := pool.Connx(ctx)
	if err != nil {
		return s.explain(err)
	}
	defer conn.Close()
	stop, err := interruptOnDone(ctx, conn)
	if err != nil {
		return err
	}
	defer stop()
	if err = s.showCheckout(ctx, conn); err == nil {
		if err = onlyRead(ctx, conn); err == nil {
			err = do(conn)
		}
	}
	if err != nil && ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return s.explain(err)
}

// Query runs a user's query and hands its rows to read as they come.
func (s *Store) Query(ctx context.Context, query string, read func(*sql.Rows) error, args ...any) error {
	return s.Reports(ctx, func(conn *sqlx.Conn) error {
		rows, err := conn.QueryContext(ctx, query, args...)
		if err == nil {
			defer rows.Close()
			err = errors.Join(read(rows), rows.Err())
		}
		switch resultCode(err) {
		case sqlite3.SQLITE_AUTH, sqlite3.SQLITE_READONLY:
			return fault.New(fault.InvalidQuery, "the database is read-only here: a query may select, but not write, attach or change a setting")
		case sqlite3.SQLITE_ERROR, sqlite3.SQLITE_TOOBIG, sqlite3.SQLITE_MISMATCH:
			message := strings.TrimSuffix(strings.TrimPrefix(err.Error(), "SQL logic error: "), " (1)")
			return fault.New(fault.InvalidQuery, "%s", message)
		}
		return err
	})
}

// showCheckout shadows every view with a temporary copy if the file's views
// describe another worktree. A stored view cannot see temporary ones, so
// replacing shown_checkout alone would change nothing.
func (s *Store) showCheckout(ctx context.Context, conn *sqlx.Conn) error {
	var id int64
	err := conn.GetContext(ctx, &id, "SELECT id FROM checkouts WHERE root = ? AND (SELECT count(*) FROM checkouts) > 1", s.root)
	if errors.Is(err, sql.ErrNoRows) {
		return nil
	} else if err != nil {
		return err
	}
	var views []string
	err = conn.SelectContext(ctx, &views, `
		SELECT 'CREATE TEMP' || substr(sql, 7) FROM sqlite_schema WHERE type = 'view' AND name <> 'shown_checkout'`)
	if err != nil {
		return err
	}
	views = append(views, fmt.Sprintf("CREATE TEMP VIEW shown_checkout AS SELECT %d AS id", id))
	_, err = conn.ExecContext(ctx, "PRAGMA temp_store = MEMORY;\n"+strings.Join(views, "\n;"))
	return err
}

// onlyRead has two locks: query_only refuses to change a database file, and the
// authorizer refuses to lift that, or to attach a file, as VACUUM INTO does too.
func onlyRead(ctx context.Context, conn *sqlx.Conn) error {
	if _, err := conn.ExecContext(ctx, "PRAGMA query_only = ON"); err != nil {
		return err
	}
	if _, err := sqlite.Limit(conn.Conn, sqlite3.SQLITE_LIMIT_LENGTH, maxValueBytes); err != nil {
		return err
	}
	return conn.Raw(func(driver any) error { return driver.(sqlite.AuthorizerRegisterer).RegisterAuthorizer(authorizeRead) })
}

func authorizeRead(action sqlite.AuthorizerActionCode, name, argument, _, _ string) sqlite.AuthorizerReturnCode {
	allowed := true
	switch action {
	case sqlite.AuthAttach, sqlite.AuthDetach:
		allowed = false
	case sqlite.AuthFunction:
		allowed = !strings.EqualFold(argument, "load_extension")
	case sqlite.AuthPragma:
		name = strings.ToLower(name)
		describes := []string{"table_info", "table_xinfo", "table_list", "index_list", "index_info", "index_xinfo",
			"foreign_key_list", "foreign_key_check", "integrity_check", "quick_check"}
		reads := []string{"user_version", "application_id", "data_version", "schema_version", "journal_mode", "page_count",
			"page_size", "freelist_count", "foreign_keys", "database_list", "compile_options", "function_list"}
		allowed = slices.Contains(describes, name) || argument == "" && slices.Contains(reads, name)
	}
	if !allowed {
		return sqlite.AuthorizerDeny
	}
	return sqlite.AuthorizerOK
}
