-- Scores the tools in @offers, best first. It follows the standing of
-- db/standing.sql. SQLite compiles a table again for each mention, so each has one.
weights AS MATERIALIZED (
    SELECT key AS scope, value ->> 'coverage' AS coverage, value ->> 'reliability' AS reliability,
           value ->> 'deterministic' AS deterministic, value ->> 'local' AS local,
           value ->> 'latency' AS latency, value ->> 'tokens' AS tokens
    FROM json_each(@weights)
),
-- A row for each tool and need that it covers. The bit is the need's, or 0 for
-- a tool that is only to be scored. Closeness is its fit over the best tool's.
offers AS MATERIALIZED (
    SELECT o.value ->> 'bit' AS bit, o.value ->> 'closeness' AS closeness, o.value ->> 'distance' AS distance,
           o.value ->> 'named' IS NOT NULL AS named,
           s.key, s.id, s.name, s.scope, s.deterministic, s.local, s.token_cost, s.reliability,
           s.benched_until IS NOT NULL AS benched,
           CASE WHEN s.latency_ms IS NULL THEN iif(s.kind = 'external', 0.6, 0.3)
                WHEN s.latency_ms < 500 THEN 0
                WHEN s.latency_ms < 3000 THEN 0.3
                ELSE 1 END AS slowness
    FROM jsonb_each(@offers) o CROSS JOIN standing s ON s.key = o.value ->> 'key'
),
-- Only a tool that is near the best working one competes for a need. The others
-- can be its fallbacks. None clears the bar of a need that is a tool's name.
bids AS (
    SELECT *, named OR closeness >= iif(max(named) OVER need, 2,
        @rival * coalesce(max(closeness) FILTER (WHERE NOT benched) OVER need, max(closeness) OVER need)) AS competes
    FROM offers WINDOW need AS (PARTITION BY bit)
),
parts AS (
    SELECT o.key, o.id, o.name, o.benched, min(o.distance) AS distance, max(o.closeness) AS closeness,
           sum(o.bit) AS covers,
           sum(o.competes * o.bit) AS competes,
           round(1.0 * w.coverage / @needs * coalesce(
               sum(o.closeness) FILTER (WHERE o.bit > 0 AND o.competes), max(o.closeness)), 2) AS coverage,
           round(w.reliability * o.reliability, 2) AS reliability,
           round(w.deterministic * o.deterministic, 2) AS deterministic,
           round(w.local * o.local, 2) AS local,
           round(0 - w.latency * o.slowness, 2) AS latency,
           round(0 - w.tokens * o.token_cost, 2) AS tokens
    FROM bids o CROSS JOIN weights w USING (scope)
    GROUP BY o.key
)
SELECT key, id, name, benched, covers, competes,
       round(coverage + reliability + deterministic + local + latency + tokens, 2) AS score,
       coverage, reliability, deterministic, local, latency, tokens
FROM parts
ORDER BY benched, competes = 0, score DESC, distance, closeness DESC, name
