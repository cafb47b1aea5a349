-- List for a snapshot an earlier one's parts, but for those in some staged folders.
INSERT INTO internal.snapshot_parts
SELECT $snapshot, layer, part_id
FROM internal.snapshot_parts
ANTI JOIN read_parquet($files, hive_partitioning = false) USING (layer, part_id)
WHERE snapshot_id = $earlier
