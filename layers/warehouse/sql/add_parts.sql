INSERT INTO internal.{layer} BY NAME
SELECT * FROM read_parquet($files, hive_partitioning = false)
WHERE part_id NOT IN (SELECT part_id FROM internal.snapshot_parts WHERE layer = '{layer}')
