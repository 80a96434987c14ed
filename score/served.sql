-- The served requests that best match @words, with the entry that served each.
-- With a bare parameter for its limit, it would be compiled for each call.
SELECT e.key, s.request
FROM (SELECT rowid, rank FROM served_search WHERE served_search MATCH @words ORDER BY rank, rowid LIMIT 0 + @most) found
CROSS JOIN served s ON s.seq = found.rowid
CROSS JOIN entries e ON e.id = s.plugin_id
WHERE +e.checkout = @checkout AND e.status = 'available'
