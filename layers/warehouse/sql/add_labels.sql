MERGE INTO internal.labels AS old
USING (
    SELECT
        $run AS run, row_key,
        expected_sub_intent, expected_role, expected_paths, expected_verdict, wrong_paths
    FROM read_parquet($files, hive_partitioning = false)
    SEMI JOIN (SELECT row_key FROM internal.log_rows WHERE run = $run) USING (row_key)
) AS new ON old.run = new.run AND old.row_key = new.row_key
WHEN MATCHED THEN UPDATE SET
    expected_sub_intent = coalesce(new.expected_sub_intent, old.expected_sub_intent),
    expected_role = coalesce(new.expected_role, old.expected_role),
    expected_paths = coalesce(new.expected_paths, old.expected_paths),
    expected_verdict = coalesce(new.expected_verdict, old.expected_verdict),
    wrong_paths = coalesce(new.wrong_paths, old.wrong_paths)
WHEN NOT MATCHED THEN INSERT BY NAME
