SELECT
    (SELECT count(*) FROM read_parquet(getvariable('row_files'))) AS questions,
    (SELECT count(*) FROM read_parquet(getvariable('inquiry_files'))) AS distinct_questions,
    count(*) FILTER (kind = 'reject') AS rejected,
    count(*) FILTER (kind = 'skip') AS skipped
FROM read_parquet(getvariable('left_files'), hive_partitioning = false)
