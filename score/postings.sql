-- For each of @terms that the checkout has, its index and the entries that hold
-- it: a run of slots, each followed by the letters of its effects and its weight.
-- Grouping by rowid needs no sorting.
SELECT t.key, group_concat((v.doc - @first) || substr(v.term, -2), '')
FROM json_each(@terms) t CROSS JOIN search_terms v ON v.term >= t.value || '.' AND v.term <= t.value || '.zz'
WHERE v.doc BETWEEN @first AND @last
GROUP BY t.rowid
