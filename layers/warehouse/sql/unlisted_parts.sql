-- The staged parts that an earlier snapshot does not list.
FROM read_parquet($files, hive_partitioning = false)
ANTI JOIN (FROM internal.snapshot_parts WHERE snapshot_id = $earlier) USING (layer, part_id)
WHERE list_contains($layers, layer)
LIMIT 1
