-- One row for each pair of runs and question that changed: worse, better or only changed, and why.
WITH reasons (weight, measure, if_lost, if_gained) AS (
    VALUES
        (1, 'no_wrong_answer', 'a new confident wrong answer', 'a wrong answer is gone'),
        (2, 'verdict', 'a right answer is lost', 'a new right answer'),
        (3, 'sufficient', 'an answer is withdrawn', 'a new right answer'),
        (4, 'paths', 'the labelled place is no longer cited', 'the labelled place is now cited'),
        (5, 'sub_intent', 'the kind of question is now wrong', 'the kind of question is now right'),
        (6, 'role', 'the asker''s role is now wrong', 'the asker''s role is now right')
),
judged AS (
    SELECT
        run_a, run_b, row_key,
        arg_min(if_lost, weight) FILTER (lost) AS loss,
        arg_min(if_gained, weight) FILTER (gained) AS gain
    FROM diff_scores
    JOIN reasons USING (measure)
    WHERE lost OR gained
    GROUP BY run_a, run_b, row_key
),
explained AS (
    SELECT
        run_a, run_b, row_key, query_id, position, query,
        CASE WHEN loss IS NOT NULL THEN 'worse' WHEN gain IS NOT NULL THEN 'better' ELSE 'changed' END
            AS change,
        coalesce(loss, gain, CASE
            WHEN answered_b AND NOT answered_a AND grade_b IS NULL
                THEN 'a new answer that no label judges'
            WHEN verdict_a = 'partial' AND verdict_b = 'insufficient'
                THEN 'a partial answer is now refused'
            WHEN verdict_a = 'insufficient' AND verdict_b = 'partial'
                THEN 'a refusal is now a partial answer'
            WHEN verdict_a <> verdict_b THEN 'another outcome'
            WHEN sub_intent_a <> sub_intent_b OR intent_a <> intent_b THEN 'another kind of question'
            WHEN top_evidence_changed THEN 'other evidence leads'
            WHEN role_a <> role_b OR agent_a <> agent_b THEN 'another role or agent'
        END) AS reason
    FROM diff_rows
    LEFT JOIN judged USING (run_a, run_b, row_key)
)
FROM explained
WHERE reason IS NOT NULL
