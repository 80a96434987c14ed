-- Greedy set cover over a bit mask of needs. It follows score/formula.sql, and
-- returns every scored tool, best first, with the needs that it takes on.
placed AS MATERIALIZED (
    SELECT *, row_number() OVER (
        ORDER BY benched, competes = 0, score DESC, distance, closeness DESC, name) AS place
    FROM scored
),
cover (place, takes, taken) AS (
    SELECT 0, 0, 0
    UNION ALL
    SELECT p.place, p.competes & ~c.taken, p.competes | c.taken
    FROM cover c JOIN placed p
    ON p.place = (SELECT min(place) FROM placed WHERE competes & ~c.taken)
)
SELECT p.key, p.id, p.name, p.benched, p.covers, p.competes, coalesce(c.takes, 0),
       p.score, p.coverage, p.reliability, p.deterministic, p.local, p.latency, p.tokens
FROM placed p LEFT JOIN cover c USING (place)
ORDER BY p.place
