-- One row for each question that is identical to an earlier one, with how many came before it.
COPY (
    SELECT
        position,
        row_number() OVER (PARTITION BY content, asked_at ORDER BY position) - 1 AS earlier
    FROM read_parquet($identities, hive_partitioning = false)
    QUALIFY earlier > 0
    ORDER BY position
) TO $repeats (FORMAT parquet)
