-- In an order that is the same on every attempt, and keeps a snapshot's questions together.
-- Questions that begin alike mostly share a language and a route, and so a worker's caches.
WITH distinct_rows AS (
    SELECT
        query_key, repo, moment, route_id, context,
        min(position) AS position,
        count(*) AS times_asked,
        bool_or(answer_key IS NOT NULL OR feedback IS NOT NULL) AS was_answered
    FROM read_parquet(getvariable('row_files'), hive_partitioning = false)
    GROUP BY ALL
)
SELECT * EXCLUDE (route_id, position)
FROM distinct_rows
JOIN (SELECT position, query, current_file, role FROM log_rows) USING (position)
LEFT JOIN (SELECT DISTINCT * FROM routes) USING (route_id)
ORDER BY moment, repo, CASE WHEN NOT getvariable('shuffled') THEN query END, query_key
