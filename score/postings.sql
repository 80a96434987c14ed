-- For each of @terms, in order, the entries of the checkout that hold it: a
-- run of slots, each followed by the letter of its weight.
SELECT coalesce((
    SELECT group_concat((v.doc - @first) || substr(v.term, -1), '')
    FROM search_terms v
    WHERE v.term >= t.value || '.' AND v.term <= t.value || '.z' AND v.doc BETWEEN @first AND @last), '')
FROM json_each(@terms) t
