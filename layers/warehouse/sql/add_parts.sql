INSERT INTO internal.{layer} BY NAME
SELECT COLUMNS(lambda name: name <> 'linked_path')
FROM read_parquet($files, hive_partitioning = false)
SEMI JOIN (FROM lacking_parts WHERE layer = '{layer}') USING (part_id)
