-- One row for each result and label that its log row carries, with whether the label was met.
SELECT
    run, row_key, query_id, 'sub_intent' AS label,
    expected_sub_intent AS expected, sub_intent AS actual, expected = actual AS is_right
FROM decisions
WHERE expected_sub_intent IS NOT NULL
UNION ALL
SELECT run, row_key, query_id, 'role', expected_role, role, expected_role = role
FROM decisions
WHERE expected_role IS NOT NULL
UNION ALL
-- Met when one of the expected files is among the first three that the evidence cites.
SELECT
    run, row_key, query_id, 'paths',
    array_to_string(expected_paths, ', '), array_to_string(top_paths, ', '),
    coalesce(list_has_any(expected_paths, top_paths), false)
FROM decisions
WHERE expected_paths IS NOT NULL AND verdict IS NOT NULL
