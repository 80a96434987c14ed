package dashboard

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"net/url"
	"slices"
	"strconv"
	"time"

	"github.com/jmoiron/sqlx"

	"github.com/plugins/plugins/plugins"
)

// read fills a list of structs from the public views.
func (s site) read(ctx context.Context, into any, query string, args ...any) error {
	return s.reg.Query(ctx, query, func(rows *sql.Rows) error { return sqlx.StructScan(rows, into) }, args...)
}

// stats returns the stats of the period that the page was asked for, and its days, or 0 for all time.
func (s site) stats(ctx context.Context, name string, query url.Values) (*plugins.Stats, int, error) {
	options := plugins.StatsOptions{Name: name, Limit: 8}
	days, _ := strconv.Atoi(query.Get("days"))
	if days = max(0, days); days > 0 {
		options.Since = time.Now().UTC().AddDate(0, 0, 1-days)
	}
	stats, err := s.reg.Stats(ctx, options)
	return stats, days, err
}

type overviewPage struct {
	*plugins.Stats
	Period int
	Chart  chart
}

func (s site) overview(ctx context.Context, query url.Values) (*overviewPage, error) {
	stats, days, err := s.stats(ctx, "", query)
	if err != nil {
		return nil, err
	}
	return &overviewPage{stats, days, runsChart(stats)}, nil
}

type toolPage struct {
	*plugins.Record
	Stats                 *plugins.Stats
	Period                int
	P50, P95              *int64
	Latest                []runRow
	Daily, Worked, Timing chart
}

type runRow struct {
	OK             bool
	MS             *int64
	At, Error, Via string
}

func (s site) tool(ctx context.Context, query url.Values) (*toolPage, error) {
	record, err := s.reg.Show(ctx, query.Get("name"))
	if err != nil {
		return nil, err
	}
	p := &toolPage{Record: record}
	if p.Stats, p.Period, err = s.stats(ctx, record.ID, query); err != nil {
		return nil, err
	}
	if len(p.Stats.Tools) > 0 {
		p.P50, p.P95 = p.Stats.Tools[0].P50MS, p.Stats.Tools[0].P95MS
	}
	err = s.read(ctx, &p.Latest, "SELECT ok, ms, at, coalesce(error, '') AS error, via FROM runs WHERE plugin_id = ? ORDER BY at DESC LIMIT 100", record.ID)
	p.Daily, p.Worked, p.Timing = runsChart(p.Stats), reliabilityChart(p.Stats), latencyChart(p.Latest, p.P50, p.P95)
	p.Latest = p.Latest[:min(8, len(p.Latest))]
	return p, err
}

type missingPage struct {
	Needs []struct {
		Need   string
		Times  int
		LastAt string `db:"last_at"`
	}
}

func (s site) missing(ctx context.Context, _ url.Values) (*missingPage, error) {
	p := new(missingPage)
	return p, s.read(ctx, &p.Needs, "SELECT need, times, last_at FROM uncovered ORDER BY times DESC, last_at DESC, need LIMIT 200")
}

// upkeepRows is how much of each list the upkeep page shows.
const upkeepRows = 25

type upkeepPage struct {
	Broken []struct{ Plugin, Reason string }
	Unused []struct {
		Plugin, Kind  string
		Tokens, Total int
	}
	Overlaps []struct {
		Reason, Shared string
		Tools, Total   int
		Plugins        names
	}
	Detours []struct {
		Chosen, Plugin, Request string
		Times                   int
	}
}

// names holds the first few of a JSON list.
type names []string

// Scan implements [sql.Scanner].
func (n *names) Scan(value any) error {
	text, _ := value.(string)
	err := json.Unmarshal([]byte(text), n)
	*n = slices.Clip((*n)[:min(8, len(*n))])
	return err
}

func (s site) upkeep(ctx context.Context, _ url.Values) (*upkeepPage, error) {
	p := new(upkeepPage)
	return p, errors.Join(
		s.read(ctx, &p.Broken, `
			SELECT name AS plugin, coalesce(diagnostic ->> 'reason', '') AS reason
			FROM plugins WHERE status = 'unavailable' ORDER BY name LIMIT ?`, upkeepRows),
		s.read(ctx, &p.Unused, `
			SELECT u.plugin, kind, estimated_tokens AS tokens, (SELECT count(*) FROM unused) AS total
			FROM tool_tokens t CROSS JOIN unused u USING (plugin_id) ORDER BY tokens DESC, u.plugin LIMIT ?`, upkeepRows),
		// The strongest evidence comes first.
		s.read(ctx, &p.Overlaps, `
			SELECT *, count(*) OVER () AS total FROM overlaps
			ORDER BY instr('description routes name capabilities', reason), tools DESC, shared LIMIT ?`, upkeepRows),
		s.read(ctx, &p.Detours, `
			SELECT first_choice AS chosen, plugin, coalesce(max(request), '') AS request, count(*) AS times
			FROM detours WHERE first_choice IS NOT NULL GROUP BY first_choice_id, plugin_id ORDER BY times DESC, plugin LIMIT ?`, upkeepRows))
}
