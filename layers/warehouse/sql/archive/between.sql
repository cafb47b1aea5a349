-- These hide the views of the same names, which show each repository's head.
WITH service_endpoints AS (
    FROM history.service_endpoints WHERE list_contains($snapshots, snapshot_id)
),
c1_symbol_catalog AS (
    FROM history.c1_symbol_catalog WHERE list_contains($snapshots, snapshot_id)
),
files AS (FROM history.files WHERE list_contains($snapshots, snapshot_id))
SELECT {columns} FROM (
{view}
)
ORDER BY repo, path, line, name, target_repo, target_path, target_line
