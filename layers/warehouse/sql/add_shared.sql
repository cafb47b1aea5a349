-- Several shards may bring the same key. Choosing one file for each needs no text in memory.
INSERT INTO internal.{table} BY NAME
WITH staged AS NOT MATERIALIZED (
    FROM read_parquet($files, filename = true, hive_partitioning = false)
),
wanted AS (
    SELECT {key}, min(filename) AS filename
    FROM staged
    ANTI JOIN internal.{table} USING ({key})
    GROUP BY {key}
)
SELECT * EXCLUDE (filename) FROM staged SEMI JOIN wanted USING ({key}, filename)
