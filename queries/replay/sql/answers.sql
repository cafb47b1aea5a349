-- The distinct logged answers, in an order that is the same on every attempt.
WITH distinct_rows AS (
    SELECT answer_key, repo, min(position) AS position
    FROM read_parquet(getvariable('row_files'), hive_partitioning = false)
    WHERE answer_key IS NOT NULL AND NOT getvariable('route_only')
    GROUP BY ALL
)
SELECT * EXCLUDE (position)
FROM distinct_rows
JOIN (SELECT position, query, logged_answer FROM log_rows) USING (position)
ORDER BY repo, answer_key
