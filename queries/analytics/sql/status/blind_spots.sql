-- What the index holds no structure for, so that an answer about it may be incomplete.
WITH own_files AS (
    SELECT *, regexp_extract(lower(path), '\.([a-z0-9]+)$', 1) AS suffix FROM files WHERE NOT is_test
),

frameworks AS (
    SELECT unnest($names) AS name, unnest($kinds) AS kind, unnest($patterns) AS pattern
),

imports AS (
    SELECT DISTINCT repo, path, target_name
    FROM c2_symbol_relations
    SEMI JOIN own_files USING (repo, path)
    WHERE kind = 'imports' AND target_id IS NULL
),

unread_imports AS (
    SELECT target_name, name, kind
    FROM (SELECT DISTINCT target_name FROM imports)
    JOIN frameworks ON regexp_matches(target_name, pattern)
),

spots AS (
    SELECT repo, path, name, kind || ' entrypoints are not read' AS effect, 1 AS weight
    FROM imports JOIN unread_imports USING (target_name)
    UNION
    SELECT repo, path, '*.' || suffix, 'searched as text; no symbols or calls', 2
    FROM own_files
    ANTI JOIN c1_symbol_catalog USING (repo, path)
    WHERE status = 'indexed' AND line_count > 0 AND list_contains($code_suffixes, suffix)
    UNION
    SELECT repo, path, '*.' || suffix, 'found by name only', 3
    FROM own_files
    WHERE reason = 'binary' AND list_contains($office_suffixes, suffix)
)

SELECT repo, name AS what, effect, count(*) AS files, min(path) AS example
FROM spots
GROUP BY repo, name, effect, weight
ORDER BY repo, weight, files DESC, what
