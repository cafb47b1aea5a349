SELECT DISTINCT repo, snapshot_id
FROM read_parquet(getvariable('row_files'), hive_partitioning = false)
WHERE snapshot_id IS NOT NULL
