INSERT INTO internal.snapshot_parts
SELECT $snapshot, '{layer}', part_id
FROM read_parquet($files, hive_partitioning = false)
WHERE ordinal = 0
