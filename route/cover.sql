-- Greedy set cover. @competes lists, best tool first, the bit mask of the needs that
-- each competes for. It returns the place of each chosen tool, and the needs it takes on.
WITH RECURSIVE
tools AS MATERIALIZED (SELECT key AS place, value AS competes FROM json_each(@competes)),
cover (place, takes, taken) AS (
    SELECT -1, 0, 0
    UNION ALL
    SELECT t.place, t.competes & ~c.taken, t.competes | c.taken
    FROM cover c JOIN tools t
    ON t.place = (SELECT min(place) FROM tools WHERE competes & ~c.taken)
)
SELECT place, takes FROM cover WHERE takes
