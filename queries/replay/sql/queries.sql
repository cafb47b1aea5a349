-- In an order that is the same on every attempt, and keeps a snapshot's questions together.
WITH distinct_rows AS (
    SELECT DISTINCT query_key, snapshot_id, query, current_file, role, route_id, context
    FROM read_parquet(getvariable('row_files'), hive_partitioning = false)
)
SELECT query_key, snapshot_id, query, current_file, role, route, context
FROM distinct_rows
LEFT JOIN (SELECT DISTINCT * FROM routes) USING (route_id)
ORDER BY snapshot_id, query_key
