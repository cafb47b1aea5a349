-- One row for each pair of runs, question and aspect that both sides decided.
SELECT *
FROM (
    SELECT run_a, run_b, row_key, query_id, position, query, unnest([
        {aspect: 'intent', before: intent_a, after: intent_b, changed: intent_a <> intent_b},
        {
            aspect: 'sub_intent', before: sub_intent_a, after: sub_intent_b,
            changed: sub_intent_a <> sub_intent_b
        },
        {aspect: 'role', before: role_a, after: role_b, changed: role_a <> role_b},
        {aspect: 'agent', before: agent_a, after: agent_b, changed: agent_a <> agent_b},
        {aspect: 'verdict', before: verdict_a, after: verdict_b, changed: verdict_a <> verdict_b},
        {
            aspect: 'top_evidence', before: top_evidence_a, after: top_evidence_b,
            changed: top_evidence_changed
        }
    ], recursive := true)
    FROM diff_rows
)
WHERE changed IS NOT NULL
