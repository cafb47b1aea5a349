INSERT INTO internal.log_rows
SELECT
    $run, row_key, position, query_id, repo, snapshot_id, asked_at, conversation_id, "user",
    expected_sub_intent, expected_role, expected_paths, extra, outcome_id
FROM read_parquet($rows, hive_partitioning = false)
JOIN read_parquet($links, hive_partitioning = false) USING (query_key)
