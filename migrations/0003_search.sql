-- All here is derived from the catalog and the history, to route quickly.

-- The words of each entry that can be routed to; the rowid is entries.key. A
-- token is a term, a dot and some letters that weigh it, as score/index.go says,
-- so that one pass over search_terms yields all that scoring needs.
CREATE VIRTUAL TABLE search USING fts5 (
    tokens, content = '', contentless_delete = 1, detail = none, tokenize = "ascii tokenchars '.#'"
);
CREATE VIRTUAL TABLE search_terms USING fts5vocab (search, instance);

-- How many rows a checkout has in entries, as counting them would slow each route.
CREATE TABLE search_sizes (
    checkout INTEGER PRIMARY KEY REFERENCES checkouts ON DELETE CASCADE,
    entries  INTEGER NOT NULL
) STRICT;

CREATE TRIGGER entries_unindex AFTER DELETE ON entries BEGIN
    UPDATE search_sizes SET entries = entries - 1 WHERE checkout = old.checkout;
    DELETE FROM search WHERE rowid = old.key;
END;

-- The wording that tools have served.
CREATE VIRTUAL TABLE served_search USING fts5 (
    request, content = served, content_rowid = seq, tokenize = 'porter unicode61 remove_diacritics 2'
);
CREATE TRIGGER served_index AFTER INSERT ON served BEGIN
    INSERT INTO served_search (rowid, request) VALUES (new.seq, new.request);
END;
CREATE TRIGGER served_unindex AFTER DELETE ON served BEGIN
    INSERT INTO served_search (served_search, rowid, request) VALUES ('delete', old.seq, old.request);
END;

-- The sentence vectors of a run of neighbouring keys. Reading a row for each
-- entry would take longer than comparing them all.
CREATE TABLE vector_blocks (
    block    INTEGER PRIMARY KEY, -- the first key of the run
    checkout INTEGER NOT NULL REFERENCES checkouts ON DELETE CASCADE,
    digest   TEXT NOT NULL,       -- of the model and the entries
    vectors  BLOB NOT NULL        -- for each: key - block and the effects in a byte each, then the packed vector
) STRICT;

-- The catalog and the model that a checkout's blocks are complete for, and the
-- model's usual cosine between unrelated texts and between matching ones.
CREATE TABLE vector_sets (
    checkout   INTEGER PRIMARY KEY REFERENCES checkouts ON DELETE CASCADE,
    generation INTEGER NOT NULL,
    model      TEXT NOT NULL,
    unrelated  REAL NOT NULL,
    matching   REAL NOT NULL
) STRICT;
