package dashboard

import (
	"context"
	"database/sql"
	"encoding/json"
	"net/url"
	"strconv"
	"strings"
)

const (
	pageSize   = 100
	everything = -1
)

// filter is what the catalog's form asks for.
type filter struct {
	Words, Kind, Show string
	// Skip is how many rows come before the page.
	Skip int
}

type catalogPage struct {
	filter
	Rows []struct {
		Name, Kind, Status, Description string
		Runs, OK, Total                 int
		MS                              *int64
	}
	// Total counts the rows on all pages; First and Last number those on this one.
	Total, First, Last int
	// Previous and Next are addresses, or empty.
	Previous, Next string
}

func (s site) catalog(ctx context.Context, query url.Values) (*catalogPage, error) {
	skip, _ := strconv.Atoi(query.Get("skip"))
	p, err := s.search(ctx, filter{Words: query.Get("q"), Kind: query.Get("kind"), Show: query.Get("show"), Skip: max(0, skip)}, pageSize)
	if err != nil {
		return nil, err
	}
	link := func(skip int) string {
		query.Set("skip", strconv.Itoa(skip))
		return "/catalog?" + query.Encode()
	}
	if p.Skip > 0 {
		p.Previous = link(max(0, p.Skip-pageSize))
	}
	if p.Last < p.Total {
		p.Next = link(p.Last)
	}
	return p, nil
}

// search lists the tools that hold every word: those that have the first in their
// name, then the most used.
func (s site) search(ctx context.Context, f filter, limit int) (*catalogPage, error) {
	words, err := json.Marshal(strings.Fields(f.Words))
	if err != nil {
		return nil, err
	}
	p := &catalogPage{filter: f}
	err = s.read(ctx, &p.Rows, `
		WITH words AS MATERIALIZED (SELECT lower(value) AS word FROM json_each(@words)),
		found AS MATERIALIZED (
			SELECT id, name, iif(status = 'available' AND id IN (SELECT plugin_id FROM benched), 'benched', status) AS state,
			       coalesce((SELECT runs FROM tool_usage WHERE plugin_id = id), 0) AS runs
			FROM plugins
			WHERE @kind IN ('', kind)
			  AND NOT EXISTS (SELECT 1 FROM words WHERE NOT instr(lower(name || ' ' || "group" || ' ' || description), word))
			  AND (@show IN ('', state) OR @show = iif(runs > 0, 'used', iif(state = 'available', 'unused', NULL)))),
		shown AS MATERIALIZED (
			SELECT *, instr(lower(name), (SELECT word FROM words)) > 0 AS named FROM found
			ORDER BY named DESC, runs DESC, name LIMIT @limit OFFSET @skip)
		SELECT p.name, kind, state AS status, description, runs, (SELECT count(*) FROM found) AS total,
		       coalesce((SELECT ok FROM tool_usage WHERE plugin_id = id), 0) AS ok,
		       coalesce((SELECT p50_ms FROM latency WHERE plugin_id = id), latency_ms) AS ms
		FROM shown CROSS JOIN plugins p USING (id) ORDER BY named DESC, runs DESC, p.name`,
		sql.Named("words", string(words)), sql.Named("kind", f.Kind), sql.Named("show", f.Show), sql.Named("limit", limit), sql.Named("skip", f.Skip))
	if len(p.Rows) > 0 {
		p.Total, p.First, p.Last = p.Rows[0].Total, f.Skip+1, f.Skip+len(p.Rows)
	}
	return p, err
}
