-- The reports. docs/schema.md says what each column means. They use nothing that
-- SQLite 3.40 lacks, so that a stock shell can read them.

CREATE VIEW tool_usage AS
SELECT r.plugin, r.plugin_id, t.runs, t.ok, t.runs - t.ok AS failed,
       CAST(round(t.total_ms / t.timed) AS INTEGER) AS mean_ms, nullif(t.last_at, '') AS last_at
FROM reliability r CROSS JOIN run_tally t ON t.plugin_id = r.plugin_id AND t.day = '';

CREATE VIEW daily_usage AS
SELECT day, runs, ok, runs - ok AS failed, CAST(round(total_ms / timed) AS INTEGER) AS mean_ms
FROM run_tally WHERE plugin_id = '';

CREATE VIEW daily_tool_usage AS
SELECT t.day, r.plugin, r.plugin_id, t.runs, t.ok, t.runs - t.ok AS failed,
       CAST(round(t.total_ms / t.timed) AS INTEGER) AS mean_ms, t.last_at
FROM reliability r CROSS JOIN run_tally t ON t.plugin_id = r.plugin_id AND t.day <> '';

CREATE VIEW errors AS
SELECT r.plugin, plugin_id, t.error, t.times, t.last_at
FROM error_tally t CROSS JOIN reliability r USING (plugin_id) WHERE t.day = '';

CREATE VIEW daily_errors AS
SELECT t.day, r.plugin, plugin_id, t.error, t.times, t.last_at
FROM error_tally t CROSS JOIN reliability r USING (plugin_id) WHERE t.day <> '';

CREATE VIEW rescues AS
SELECT r.plugin, r.plugin_id, coalesce(f.plugin, t.failed_id) AS failed, t.failed_id, t.times, t.last_at
FROM rescue_tally t CROSS JOIN reliability r USING (plugin_id) LEFT JOIN reliability f ON f.plugin_id = t.failed_id
WHERE t.day = '';

CREATE VIEW daily_rescues AS
SELECT t.day, r.plugin, r.plugin_id, coalesce(f.plugin, t.failed_id) AS failed, t.failed_id, t.times, t.last_at
FROM rescue_tally t CROSS JOIN reliability r USING (plugin_id) LEFT JOIN reliability f ON f.plugin_id = t.failed_id
WHERE t.day <> '';

CREATE VIEW benched AS
SELECT e.name AS plugin, e.id AS plugin_id, r.bench_reason AS reason, r.benched_until AS returns_at
FROM reliability r CROSS JOIN shown_catalog e ON e.id = r.plugin_id AND e.content = r.streak_content
WHERE r.benched_until > strftime('%Y-%m-%dT%H:%M:%fZ');

-- Four bytes a token is a rule of thumb; each model has its own count.
CREATE VIEW tool_tokens AS
SELECT name AS plugin, id AS plugin_id,
       (length(CAST(name AS BLOB)) + length(CAST(description AS BLOB)) + coalesce(length(CAST(input_schema AS BLOB)), 0) + 3) / 4
           AS estimated_tokens
FROM plugins WHERE status = 'available';

-- What `serve` shows is never more than 4,096 bytes.
CREATE VIEW token_estimate AS
SELECT count(*) AS tools, coalesce(sum(estimated_tokens), 0) AS estimated_catalog_tokens, 4096 / 4 AS estimated_serve_tokens
FROM tool_tokens;

CREATE VIEW unused AS
SELECT name AS plugin, id AS plugin_id, kind, scope, source
FROM shown_catalog e
WHERE status = 'available' AND NOT EXISTS (SELECT 1 FROM run_tally t WHERE t.plugin_id = e.id AND t.day = '');

CREATE VIEW overlaps AS
WITH tools AS MATERIALIZED (
    -- The name without what follows @, and with one separator for all.
    SELECT e.id, e.name, d.description, d.capabilities,
           replace(replace(lower(substr(e.name, 1, instr(substr(e.name, 2) || '@', '@'))), ':', '.'), '/', '.') AS dotted
    FROM shown_catalog e JOIN details d USING (key) WHERE e.status = 'available'
),
rivals AS MATERIALIZED (
    SELECT DISTINCT link.value ->> 'plugin_id' AS chosen, fallback.value AS other
    FROM routes, json_each(routes.chain) link, json_each(link.value, '$.fallback_ids') fallback
),
traits (reason, shared, name) AS (
    -- Trimming all but the dots off the end leaves what precedes the last part.
    SELECT 'name', replace(substr(dotted, length(rtrim(dotted, replace(dotted, '.', ''))) + 1), '_', '-'), name FROM tools
    UNION ALL
    SELECT 'description', lower(trim(description, ' .')), name FROM tools
    UNION ALL
    SELECT 'capabilities', (SELECT group_concat(value, ', ') FROM json_each(capabilities)), name
    FROM tools WHERE json_array_length(capabilities) > 1
    UNION ALL
    SELECT 'routes', chosen.name, member.name
    FROM (SELECT chosen, other FROM rivals UNION SELECT chosen, chosen FROM rivals) pair
    JOIN tools chosen ON chosen.id = pair.chosen JOIN tools member ON member.id = pair.other
)
SELECT reason, shared, count(*) AS tools, json_group_array(name) AS plugins
FROM (SELECT * FROM traits WHERE shared <> '' ORDER BY reason, shared, name)
GROUP BY reason, shared HAVING count(*) > 1;

CREATE VIEW detours AS
SELECT d.route_id, d.request, d.at,
       coalesce((SELECT plugin FROM reliability WHERE plugin_id = d.first_id),
                (SELECT name FROM catalog WHERE id = d.first_id), d.first_id) AS first_choice,
       d.first_id AS first_choice_id, r.plugin, r.plugin_id, d.ok
FROM (
    SELECT l.route_id, route.request, l.at, l.plugin_id, l.ok,
           coalesce((SELECT link.value ->> 'plugin_id'
                     FROM json_each(route.chain) link, json_each(link.value, '$.fallback_ids') fallback
                     WHERE fallback.value = l.plugin_id),
                    route.chain ->> '$[0].plugin_id') AS first_id
    FROM run_log l JOIN routes route ON route.id = l.route_id
    WHERE NOT EXISTS (SELECT 1 FROM json_each(route.chain) link WHERE link.value ->> 'plugin_id' = l.plugin_id)
) d JOIN reliability r USING (plugin_id);
