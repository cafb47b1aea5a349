-- One row for each result and label that its log row carries, with whether the label was met.
WITH top_files AS (
    SELECT evidence_id, list(path ORDER BY best_rank)[1:3] AS paths
    FROM (SELECT evidence_id, path, min(rank) AS best_rank FROM internal.evidence_lists GROUP BY ALL)
    GROUP BY evidence_id
),
labelled AS (
    SELECT * FROM internal.log_rows JOIN internal.outcomes USING (outcome_id)
)
SELECT
    run, row_key, query_id, 'sub_intent' AS label,
    upper(expected_sub_intent) AS expected, sub_intent AS actual, expected = actual AS is_right
FROM labelled
WHERE expected_sub_intent IS NOT NULL
UNION ALL
SELECT run, row_key, query_id, 'role', lower(expected_role), role, lower(expected_role) = role
FROM labelled
WHERE expected_role IS NOT NULL
UNION ALL
-- Met when one of the expected files is among the first three that the evidence cites.
SELECT
    run, row_key, query_id, 'paths',
    array_to_string(expected_paths, ', '), array_to_string(paths, ', '),
    coalesce(list_has_any(expected_paths, paths), false)
FROM labelled
LEFT JOIN top_files USING (evidence_id)
WHERE len(expected_paths) > 0 AND verdict IS NOT NULL
