-- History hangs on an entry's stable id and outlives the entry, so nothing here
-- refers to the catalog. Times are RFC 3339 in UTC with milliseconds, which
-- sort as text.

-- One row for each tool that has a past.
CREATE TABLE reliability (
    plugin_id       TEXT PRIMARY KEY,
    plugin          TEXT NOT NULL,              -- its current or last name
    runs            INTEGER NOT NULL DEFAULT 0, -- plain totals since the last reset
    ok              INTEGER NOT NULL DEFAULT 0,
    reliability     REAL NOT NULL,              -- as of last_at
    last_at         TEXT NOT NULL,
    faded_runs      REAL NOT NULL DEFAULT 0,    -- the totals with old runs faded, as of last_at
    faded_ok        REAL NOT NULL DEFAULT 0,
    streak          INTEGER NOT NULL DEFAULT 0, -- failures in a row
    faded_streak    REAL NOT NULL DEFAULT 0,    -- their share of faded_runs
    streak_content  TEXT NOT NULL DEFAULT '',   -- entries.content when they happened
    benched_until   TEXT,
    bench_reason    TEXT NOT NULL DEFAULT ''
) STRICT, WITHOUT ROWID;
CREATE INDEX reliability_benched ON reliability (benched_until) WHERE benched_until IS NOT NULL;

-- Over the latest successful runs that were timed. A failure's time says how
-- fast the tool gave up, not how fast it works.
CREATE TABLE latency (
    plugin_id TEXT PRIMARY KEY REFERENCES reliability ON DELETE CASCADE,
    plugin    TEXT NOT NULL,
    p50_ms    INTEGER NOT NULL,
    p95_ms    INTEGER NOT NULL,
    recent_ms TEXT NOT NULL -- JSON list, oldest first
) STRICT, WITHOUT ROWID;

-- The latest runs. Older ones live on in the tallies.
CREATE TABLE run_log (
    seq       INTEGER PRIMARY KEY AUTOINCREMENT,
    id        TEXT NOT NULL UNIQUE, -- the same in every clone that imports the run
    plugin_id TEXT NOT NULL REFERENCES reliability DEFERRABLE INITIALLY DEFERRED,
    ok        INTEGER NOT NULL,
    ms        INTEGER,
    at        TEXT NOT NULL,
    error     TEXT,                 -- a code, never a tool's output
    via       TEXT NOT NULL,        -- exec, call, report, serve, hook, import
    route_id  TEXT,
    rescued   TEXT                  -- id of the failed tool that this one stood in for
) STRICT;
CREATE INDEX run_log_plugin ON run_log (plugin_id, at);

CREATE VIEW runs AS
SELECT r.plugin, l.plugin_id, l.ok, l.ms, l.at, l.error, l.via, l.route_id, l.id
FROM run_log l JOIN reliability r USING (plugin_id);

-- Every run is counted here as it is logged, so that no report reads the log.
-- An empty day stands for all time, and an empty plugin_id for all tools.
CREATE TABLE run_tally (
    plugin_id TEXT NOT NULL,
    day       TEXT NOT NULL,
    runs      INTEGER NOT NULL,
    ok        INTEGER NOT NULL,
    timed     INTEGER NOT NULL, -- successes with a time
    total_ms  REAL NOT NULL,
    last_at   TEXT NOT NULL,    -- empty if the runs came without dates
    PRIMARY KEY (plugin_id, day)
) STRICT, WITHOUT ROWID;

CREATE TABLE error_tally (
    day       TEXT NOT NULL, -- empty for all time
    plugin_id TEXT NOT NULL,
    error     TEXT NOT NULL,
    times     INTEGER NOT NULL,
    last_at   TEXT NOT NULL,
    PRIMARY KEY (day, plugin_id, error)
) STRICT, WITHOUT ROWID;

CREATE TABLE rescue_tally (
    day       TEXT NOT NULL, -- empty for all time
    plugin_id TEXT NOT NULL,
    failed_id TEXT NOT NULL,
    times     INTEGER NOT NULL,
    last_at   TEXT NOT NULL,
    PRIMARY KEY (day, plugin_id, failed_id)
) STRICT, WITHOUT ROWID;

-- A hash of each run that is in a history file, so that it is still known once
-- it has left the log.
CREATE TABLE shared_runs (hash INTEGER PRIMARY KEY) STRICT;

-- The highest totals that plugin_stats.json has given for a tool.
CREATE TABLE imported_totals (
    plugin_id TEXT PRIMARY KEY,
    runs      INTEGER NOT NULL,
    ok        INTEGER NOT NULL
) STRICT, WITHOUT ROWID;

-- The history files as they were when last read. The empty path stands for all.
CREATE TABLE history_files (
    checkout INTEGER NOT NULL REFERENCES checkouts ON DELETE CASCADE,
    path     TEXT NOT NULL,
    stamp    TEXT NOT NULL,
    waiting  TEXT NOT NULL, -- JSON list of the tools whose runs were not taken in
    PRIMARY KEY (checkout, path)
) STRICT, WITHOUT ROWID;

-- Wording that a tool has served with success.
CREATE TABLE served (
    seq       INTEGER PRIMARY KEY AUTOINCREMENT,
    plugin_id TEXT NOT NULL REFERENCES reliability,
    request   TEXT NOT NULL,
    at        TEXT NOT NULL,
    run_id    TEXT NOT NULL,
    UNIQUE (plugin_id, request)
) STRICT;

CREATE TABLE routes (
    id      TEXT PRIMARY KEY,
    request TEXT, -- NULL when the config turns storing off
    at      TEXT NOT NULL,
    -- JSON list of {plugin_id, covers, fallback_ids}, in the chain's order.
    chain   TEXT NOT NULL
) STRICT;

CREATE TABLE uncovered (
    need    TEXT PRIMARY KEY COLLATE NOCASE,
    times   INTEGER NOT NULL,
    last_at TEXT NOT NULL
) STRICT, WITHOUT ROWID;
