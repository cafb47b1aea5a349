-- The log's rows, with the labels that were attached to their run in place of the log's own.
SELECT l.* REPLACE (
    coalesce(a.expected_sub_intent, l.expected_sub_intent) AS expected_sub_intent,
    coalesce(a.expected_role, l.expected_role) AS expected_role,
    coalesce(a.expected_paths, l.expected_paths) AS expected_paths,
    coalesce(a.expected_verdict, l.expected_verdict) AS expected_verdict
), a.wrong_paths
FROM internal.log_rows AS l
LEFT JOIN internal.labels AS a ON a.run = l.run AND a.row_key = l.row_key
