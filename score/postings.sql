-- For each of @terms, in order, the entries of the checkout that hold it: a
-- run of slots, each followed by the letters of its effects and its weight.
SELECT coalesce((
    SELECT group_concat((v.doc - @first) || substr(v.term, -2), '')
    FROM search_terms v
    WHERE v.term >= t.value || '.' AND v.term <= t.value || '.zz' AND v.doc BETWEEN @first AND @last), '')
FROM json_each(@terms) t
