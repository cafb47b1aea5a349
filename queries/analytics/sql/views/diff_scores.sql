-- One row for each pair of runs, question and measure: a sufficient verdict, or a label met.
SELECT *, good_a AND NOT good_b AS lost, good_b AND NOT good_a AS gained
FROM (
    SELECT run_a, run_b, row_key, query_id, position, query, unnest([
        {
            measure: 'sufficient', before: verdict_a, after: verdict_b,
            good_a: verdict_a = 'sufficient', good_b: verdict_b = 'sufficient'
        },
        {
            measure: 'sub_intent', before: sub_intent_a, after: sub_intent_b,
            good_a: sub_intent_a = expected_sub_intent, good_b: sub_intent_b = expected_sub_intent
        },
        {
            measure: 'role', before: role_a, after: role_b,
            good_a: role_a = expected_role, good_b: role_b = expected_role
        },
        {
            measure: 'paths', before: top_paths_a[1], after: top_paths_b[1],
            good_a: list_has_any(top_paths_a, expected_paths),
            good_b: list_has_any(top_paths_b, expected_paths)
        }
    ], recursive := true)
    FROM diff_rows
)
WHERE good_a IS NOT NULL AND good_b IS NOT NULL
