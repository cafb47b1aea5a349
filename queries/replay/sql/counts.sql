SELECT
    (SELECT count(*) FROM read_parquet(getvariable('row_files'))) AS questions,
    (SELECT count(*) FROM read_parquet(getvariable('query_files'))) AS distinct_questions,
    (SELECT count(*) FROM read_parquet(getvariable('answer_files'))) AS distinct_answers,
    count(*) FILTER (kind = 'reject') AS rejected,
    count(*) FILTER (kind = 'skip') AS skipped,
    mode(reason ORDER BY reason) FILTER (kind = 'reject') AS commonest_rejection
FROM read_parquet(getvariable('left_files'), hive_partitioning = false)
