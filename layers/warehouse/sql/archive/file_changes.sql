-- One row for each file whose text differs between two snapshots.
WITH texts AS (
    SELECT snapshot_id, path, md5(string_agg(text, chr(10) ORDER BY start_line)) AS content
    FROM history.c0_source_chunks
    WHERE snapshot_id IN ($before, $after)
    GROUP BY ALL
),
names AS (
    SELECT snapshot_id, path, list(DISTINCT name ORDER BY name) AS names
    FROM history.c1_symbol_catalog
    WHERE snapshot_id IN ($before, $after) AND kind NOT IN ('module', 'variable')
    GROUP BY ALL
),
states AS (
    SELECT snapshot_id, path, content, coalesce(names, []) AS names
    FROM texts LEFT JOIN names USING (snapshot_id, path)
)
SELECT
    path,
    CASE
        WHEN was.content IS NULL THEN 'added' WHEN now.content IS NULL THEN 'removed' ELSE 'changed'
    END,
    [n FOR n IN coalesce(now.names, []) IF NOT list_contains(coalesce(was.names, []), n)],
    [n FOR n IN coalesce(was.names, []) IF NOT list_contains(coalesce(now.names, []), n)]
FROM (FROM states WHERE snapshot_id = $before) AS was
FULL JOIN (FROM states WHERE snapshot_id = $after) AS now USING (path)
WHERE was.content IS DISTINCT FROM now.content
ORDER BY path
