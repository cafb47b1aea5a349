-- One row for each definition of an earlier snapshot whose name, with its owner's, is gone.
-- A file counts as a definition too.
WITH symbols AS (
    SELECT
        parse_filename(path) AS name, path AS qualified_name, 'file' AS kind, path, 1 AS line,
        snapshot_id, path AS short_name
    FROM history.files
    WHERE snapshot_id = $snapshot OR list_contains($earlier, snapshot_id)
    UNION ALL
    SELECT
        name, qualified_name, kind, path, line, snapshot_id,
        array_to_string(string_split(qualified_name, '.')[-2:], '.') AS short_name
    FROM history.c1_symbol_catalog
    WHERE (snapshot_id = $snapshot OR list_contains($earlier, snapshot_id)) AND kind <> 'module'
)
SELECT DISTINCT ON (short_name) name, qualified_name, kind, path, line, snapshot_id
FROM symbols
ANTI JOIN (FROM symbols WHERE snapshot_id = $snapshot) AS present USING (short_name)
ORDER BY short_name, list_position($earlier, snapshot_id) DESC, path, line
