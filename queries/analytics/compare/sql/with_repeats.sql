-- The given labels, and each again for the rows that repeat its question and have none given.
-- Otherwise one answer would be both "wrong, and gone" and "withdrawn" in a diff.
WITH given AS (FROM read_parquet($files, hive_partitioning = false)),
of_run AS (
    SELECT row_key, position, outcome_id, repo, snapshot_id FROM internal.log_rows WHERE run = $run
)
SELECT *, false AS is_repeat FROM given SEMI JOIN of_run USING (row_key)
UNION ALL BY NAME
-- A role is the asker's, and not the question's.
SELECT again.row_key, given.* EXCLUDE (row_key, expected_role), true AS is_repeat
FROM given
JOIN of_run AS first USING (row_key)
JOIN (FROM of_run ANTI JOIN given USING (row_key)) AS again
    ON again.outcome_id = first.outcome_id
    AND again.repo IS NOT DISTINCT FROM first.repo
    AND again.snapshot_id IS NOT DISTINCT FROM first.snapshot_id
WHERE coalesce(expected_sub_intent, expected_verdict) IS NOT NULL
    OR coalesce(expected_paths, wrong_paths) IS NOT NULL
QUALIFY row_number() OVER (PARTITION BY again.row_key ORDER BY first.position DESC) = 1
