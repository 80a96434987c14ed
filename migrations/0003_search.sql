-- The words of each available entry; the rowid is entries.key. A token is a
-- term, a dot and one letter for the term's weight in that entry, so that one
-- pass over search_terms yields all that scoring needs.
CREATE VIRTUAL TABLE search USING fts5 (
    tokens, content = '', contentless_delete = 1, detail = none, tokenize = "ascii tokenchars '.#_'"
);
CREATE VIRTUAL TABLE search_terms USING fts5vocab (search, instance);

CREATE TRIGGER entries_unindex AFTER DELETE ON entries BEGIN
    DELETE FROM search WHERE rowid = old.key;
END;
