WITH chosen AS (
    SELECT * FROM sampled JOIN internal.outcomes USING (outcome_id)
),
texts AS (
    FROM internal.texts WHERE text_id IN (SELECT unnest([answer_id, diagnostics_id]) FROM chosen)
)
SELECT
    outcome_id, times, change, query_id, asked_at, query, sub_intent, role, selected_agent, verdict,
    failure_reasons, expected_sub_intent, expected_paths,
    answer.text AS answer, report.text AS diagnostics
FROM chosen
JOIN (FROM internal.log_rows WHERE run = $run) USING (position, outcome_id)
LEFT JOIN texts AS answer ON answer.text_id = answer_id
LEFT JOIN texts AS report ON report.text_id = diagnostics_id
ORDER BY change DESC NULLS LAST, times DESC, position
