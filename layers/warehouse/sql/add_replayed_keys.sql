INSERT INTO internal.replayed_keys
SELECT $schedule, row_key FROM read_parquet($files, union_by_name = true, hive_partitioning = false)
