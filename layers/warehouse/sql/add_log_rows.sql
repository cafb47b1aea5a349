INSERT INTO internal.log_rows BY NAME
SELECT $run AS run, COLUMNS('^({columns})$')
FROM read_parquet($rows, hive_partitioning = false)
JOIN read_parquet($links, hive_partitioning = false) USING (query_key)
