-- The names that a repository once had and its head lacks, each with the last snapshot that had it.
WITH names AS (
    SELECT DISTINCT 'c1_symbol_catalog' AS layer, part_id, name FROM internal.c1_symbol_catalog
    UNION ALL
    SELECT 'files', part_id, path FROM internal.files
    UNION ALL
    SELECT 'files', part_id, parse_filename(path) FROM internal.files
    UNION ALL
    SELECT DISTINCT 'c3_entrypoints', part_id, route FROM internal.c3_entrypoints
    UNION ALL
    SELECT DISTINCT 'c6_code_facts', part_id, value FROM internal.c6_code_facts
),
parts AS (
    SELECT
        layer, part_id,
        arg_max(snapshot_id, current_from) AS snapshot_id,
        max(current_from) AS current_from,
        bool_or(snapshot_id = $head) AS is_in_head
    FROM internal.snapshot_parts
    JOIN internal.snapshots USING (snapshot_id)
    WHERE repo = $repo
    GROUP BY ALL
)
SELECT name, arg_max(snapshot_id, current_from)
FROM names
JOIN parts USING (layer, part_id)
GROUP BY name
HAVING NOT bool_or(is_in_head)
