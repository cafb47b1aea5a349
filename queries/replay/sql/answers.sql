-- The distinct logged answers, in an order that is the same on every attempt.
SELECT DISTINCT answer_key, repo, query, logged_answer
FROM read_parquet(getvariable('row_files'), hive_partitioning = false)
WHERE answer_key IS NOT NULL AND NOT getvariable('route_only')
ORDER BY repo, answer_key
