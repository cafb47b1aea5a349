-- The NULLs keep places for the lists, which are read apart.
SELECT
    number, row_key, query_id, asked_at, conversation_id, language,
    query AS question,
    domain, intent, sub_intent, confidence, conversation_mode, role, selected_agent,
    NULL AS contexts,
    CASE WHEN answer_source = 'logged' THEN logged_answer ELSE answer END AS answer,
    verdict, failure_reasons,
    expected_sub_intent, expected_role, expected_paths,
    $run AS run, chosen.repo, commit, snapshot_id, $router_version AS router_version,
    answer_source, model, split,
    expected_verdict, NULL AS history, logged_answer, logged_model, feedback, NULL AS claims,
    wrong_paths
FROM chosen
LEFT JOIN (FROM answers WHERE number BETWEEN $first AND $last) USING (number)
LEFT JOIN (FROM models WHERE number BETWEEN $first AND $last) USING (number)
LEFT JOIN commits USING (snapshot_id)
WHERE chosen.number BETWEEN $first AND $last
ORDER BY number
