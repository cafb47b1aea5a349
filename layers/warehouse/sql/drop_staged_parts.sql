DELETE FROM internal.{layer}
WHERE part_id IN (
    SELECT part_id FROM read_parquet($files, hive_partitioning = false) WHERE layer = '{layer}'
)
