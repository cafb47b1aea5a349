-- What the reader could not use, and the rows about a repository that is not indexed.
WITH unused AS (
    SELECT kind, source, line, reason, raw
    FROM read_parquet(getvariable('unused_files'), hive_partitioning = false)
    UNION ALL
    SELECT
        'reject', source, line,
        'unknown repository: ' || repo,
        query
    FROM unplaced
)
SELECT *
FROM (SELECT *, md5(concat_ws(chr(0), source, line, reason, raw)) AS row_key FROM unused)
ANTI JOIN replayed USING (row_key)
