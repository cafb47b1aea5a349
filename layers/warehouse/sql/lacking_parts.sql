-- The staged parts that no snapshot has brought, each with the list that it is in.
CREATE OR REPLACE TEMPORARY TABLE lacking_parts AS
SELECT layer, part_id, filename
FROM read_parquet($files, hive_partitioning = false, filename = true)
ANTI JOIN (FROM internal.snapshot_parts WHERE NOT $even_known) USING (layer, part_id)
WHERE list_contains($layers, layer)
