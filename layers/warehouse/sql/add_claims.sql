INSERT INTO internal.claims BY NAME
SELECT $run AS run, r.row_key, c.* EXCLUDE (answer_key)
FROM read_parquet($rows, hive_partitioning = false) AS r
JOIN read_parquet($claims, hive_partitioning = false) AS c USING (answer_key)
