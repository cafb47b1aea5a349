INSERT INTO internal.unused_rows
SELECT $run, kind, source, line, reason, raw
FROM read_parquet($files, hive_partitioning = false)
ORDER BY source, line
