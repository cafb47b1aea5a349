-- Stored in order, so that reading a batch of numbers touches only that batch's blocks.
CREATE TEMP TABLE chosen AS
SELECT
    row_number() OVER (ORDER BY position) AS number,
    if(position IN (FROM test_rows), 'test', 'train') AS split,
    position, row_key, query_id, asked_at, repo, conversation_id, snapshot_id,
    expected_sub_intent, expected_role, expected_paths, expected_verdict, wrong_paths,
    logged_answer, feedback, extra ->> 'model' AS logged_model,
    query, language, domain, intent, sub_intent, confidence, conversation_mode, role, selected_agent,
    verdict, failure_reasons, answer_id, evidence_id,
    CASE WHEN $logged THEN 'logged' ELSE answer_source END AS answer_source, reply_id
FROM internal.labelled_rows
JOIN internal.outcomes USING (outcome_id)
SEMI JOIN matching USING (position)
WHERE run = $run
ORDER BY number
