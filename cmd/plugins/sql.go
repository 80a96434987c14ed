package main

import (
	"context"
	"database/sql"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/plugins/plugins/internal/fault"
	"github.com/plugins/plugins/plugins"
)

func (a *app) sqlCommand() *cli.Command {
	return &cli.Command{
		Name:      "sql",
		Usage:     "query the database, read-only",
		ArgsUsage: "QUERY",
		Description: examples(
			`plugins sql "SELECT plugin, runs, reliability FROM reliability ORDER BY reliability"`,
			`plugins sql --csv "SELECT * FROM uncovered ORDER BY times DESC"`),
		Flags: []cli.Flag{
			&cli.BoolFlag{Name: "csv", Usage: "print CSV"},
			&cli.DurationFlag{Name: "timeout", Value: time.Minute, Usage: "stop the query after this `TIME`", Action: positiveTime},
		},
		Action: a.withRegistry(1, a.sql),
	}
}

func (a *app) sql(c *cli.Context, reg *plugins.Registry) error {
	format := a.tableRows
	switch {
	case strings.TrimSpace(c.Args().First()) == "":
		return usage(c, "expected QUERY")
	case a.json && c.Bool("csv"):
		return usage(c, "expected --json or --csv, not both")
	case a.json:
		format = a.jsonRows
	case c.Bool("csv"):
		format = a.csvRows
	}
	limit := c.Duration("timeout")
	ctx, cancel := context.WithTimeoutCause(c.Context, limit,
		fault.New(fault.LimitExceeded, "the query ran for over %s; narrow it, or raise --timeout", limit))
	defer cancel()
	return reg.Query(ctx, c.Args().First(), func(rows *sql.Rows) error { return streamRows(rows, format) })
}

// rowWriter prints rows as they come. end is not called after a failure.
type rowWriter struct {
	row func(values []any) error
	end func() error
}

func streamRows(rows *sql.Rows, format func(columns []string) rowWriter) error {
	columns, err := rows.Columns()
	if err != nil {
		return err
	}
	values, targets := make([]any, len(columns)), make([]any, len(columns))
	for i := range values {
		targets[i] = &values[i]
	}
	out := format(columns)
	for err == nil && rows.Next() {
		if err = rows.Scan(targets...); err == nil {
			err = out.row(values)
		}
	}
	if err != nil || rows.Err() != nil {
		return err // Query reports that of the rows
	}
	return out.end()
}
