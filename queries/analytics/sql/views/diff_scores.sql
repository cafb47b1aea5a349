-- One row for each pair of runs, question and measure: a sufficient verdict, or a label met.
-- A new answer is a gain only if a label says that it is right. An answer withdrawn is a loss
-- unless a label says that it was wrong.
SELECT
    * EXCLUDE (grade_a, grade_b),
    good_a AND NOT good_b AND (measure <> 'sufficient' OR grade_a IS DISTINCT FROM 'wrong') AS lost,
    good_b AND NOT good_a AND (measure <> 'sufficient' OR grade_b IS NOT DISTINCT FROM 'right') AS gained,
    good_b AND NOT good_a AND measure = 'sufficient' AND grade_b IS NULL AS unjudged
FROM (
    SELECT run_a, run_b, row_key, query_id, position, query, grade_a, grade_b, unnest([
        {
            measure: 'sufficient', before: verdict_a, after: verdict_b,
            good_a: answered_a, good_b: answered_b
        },
        {
            measure: 'no_wrong_answer', before: grade_a, after: grade_b,
            -- A log that names no file cannot be held to the labels, and may have been as wrong.
            good_a: coalesce(grade_a <> 'wrong', CASE WHEN run_a <> '(log)' THEN answered_a END),
            good_b: grade_b <> 'wrong'
        },
        {
            measure: 'verdict', before: grade_a, after: grade_b,
            good_a: grade_a IN ('right', 'rightly refused'),
            good_b: grade_b IN ('right', 'rightly refused')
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
            good_a: cites_expected_a, good_b: cites_expected_b
        }
    ], recursive := true)
    FROM diff_rows
)
WHERE good_a IS NOT NULL AND good_b IS NOT NULL
