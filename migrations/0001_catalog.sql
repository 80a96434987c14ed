-- One database serves a workspace and its git worktrees. Each of these
-- checkouts has its own catalog; trust and history are shared.
CREATE TABLE checkouts (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    root       TEXT NOT NULL UNIQUE,
    generation INTEGER NOT NULL DEFAULT 0, -- the last finished scan; 0 before the first
    scanned_at TEXT
) STRICT;

-- What the last scan looked at, to tell cheaply whether another is due.
CREATE TABLE watches (
    checkout INTEGER PRIMARY KEY REFERENCES checkouts ON DELETE CASCADE,
    stamp    INTEGER NOT NULL DEFAULT (random()), -- tells a reader whether its copy is current
    settings TEXT NOT NULL,
    files    BLOB NOT NULL
) STRICT;

-- A row is one version of an entry, and belongs to the generations from born
-- up to but excluding died. A scan writes the next generation in short batches
-- that nobody sees, then publishes it by raising checkouts.generation.
CREATE TABLE entries (
    key           INTEGER PRIMARY KEY, -- checkout << 32, plus a serial number
    checkout      INTEGER NOT NULL REFERENCES checkouts,
    born          INTEGER NOT NULL,
    died          INTEGER,
    id            TEXT NOT NULL,
    name          TEXT NOT NULL,
    kind          TEXT NOT NULL,
    scope         TEXT NOT NULL,
    source        TEXT NOT NULL,
    group_name    TEXT NOT NULL,
    status        TEXT NOT NULL,
    deterministic INTEGER NOT NULL,
    local         INTEGER NOT NULL,
    token_cost    INTEGER NOT NULL,
    latency_ms    INTEGER,       -- as probed
    content       TEXT NOT NULL, -- digest of what defines the tool
    digest        TEXT NOT NULL  -- digest of the whole version, details included
) STRICT;
CREATE INDEX entries_id ON entries (id);
CREATE INDEX entries_name ON entries (name COLLATE NOCASE);
CREATE INDEX entries_exact_name ON entries (name); -- for users who join views by name
CREATE INDEX entries_born ON entries (checkout, born);
CREATE INDEX entries_died ON entries (checkout, died) WHERE died IS NOT NULL;

-- The wide part of an entry, kept apart so that scoring reads few pages.
-- Lists, diagnostic, input_schema and launch are JSON.
CREATE TABLE details (
    key          INTEGER PRIMARY KEY REFERENCES entries ON DELETE CASCADE,
    description  TEXT NOT NULL,
    version      TEXT NOT NULL,
    path         TEXT NOT NULL,
    file         TEXT NOT NULL,
    invoke       TEXT NOT NULL,
    capabilities TEXT NOT NULL,
    actions      TEXT NOT NULL,
    dependencies TEXT NOT NULL,
    permissions  TEXT NOT NULL,
    diagnostic   TEXT,
    input_schema TEXT,
    launch       TEXT NOT NULL,
    body         TEXT NOT NULL
) STRICT;
CREATE INDEX details_file ON details (key, file); -- a route checks many files, and a row can fill pages

-- A probe's result holds for as long as the tool's content does.
CREATE TABLE probes (
    plugin_id TEXT NOT NULL,
    content   TEXT NOT NULL,
    ms        INTEGER,
    failure   TEXT NOT NULL,
    PRIMARY KEY (plugin_id, content)
) STRICT, WITHOUT ROWID;

-- What the user approved: the workspace itself (subject 'workspace') and each
-- definition in it, as it was at the time.
CREATE TABLE trust (
    repository TEXT NOT NULL,
    subject    TEXT NOT NULL,
    digest     TEXT NOT NULL,
    at         TEXT NOT NULL,
    PRIMARY KEY (repository, subject, digest)
) STRICT, WITHOUT ROWID;

-- The published entries of every checkout.
CREATE VIEW catalog AS
SELECT e.*
FROM entries e JOIN checkouts c ON c.id = e.checkout
WHERE e.born <= c.generation AND (e.died IS NULL OR e.died > c.generation);

-- The checkout that the public views describe. `plugins sql` puts the caller's
-- in its place.
CREATE VIEW shown_checkout AS
SELECT id FROM checkouts ORDER BY scanned_at DESC, id LIMIT 1;

-- Its published entries. The plus signs keep the planner from the index on
-- checkout, which looks selective but would make a join of two views quadratic.
CREATE VIEW shown_catalog AS
SELECT * FROM entries
WHERE +checkout = (SELECT id FROM shown_checkout)
  AND (SELECT generation FROM checkouts WHERE id IN shown_checkout) BETWEEN +born AND coalesce(died - 1, 1 << 62);

CREATE VIEW plugins AS
SELECT e.id, e.name, e.kind, e.source, d.description, e.status, e.scope,
       e.group_name AS "group", d.version, d.path, d.invoke,
       e.deterministic, e.local, e.token_cost, e.latency_ms,
       d.actions, d.dependencies, d.permissions, d.input_schema, d.diagnostic
FROM shown_catalog e JOIN details d USING (key);

CREATE VIEW capabilities AS
SELECT e.name AS plugin, e.id AS plugin_id, tag.value AS capability
FROM shown_catalog e JOIN details d USING (key), json_each(d.capabilities) tag;
