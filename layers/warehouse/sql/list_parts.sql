INSERT INTO internal.snapshot_parts
SELECT $snapshot, layer, part_id
FROM read_parquet($files, hive_partitioning = false)
WHERE list_contains($layers, layer)
ORDER BY layer, part_id
