-- The entries that one of @texts names. The best claim comes last: an id, then
-- a name as it is spelled, then a name in another case.
SELECT t.value, e.key, e.name, e.group_name, e.status
FROM json_each(@texts) t
CROSS JOIN entries e ON e.id = t.value OR e.name = t.value COLLATE NOCASE
WHERE +e.checkout = @checkout
ORDER BY e.id = t.value, e.name = t.value, e.name DESC
