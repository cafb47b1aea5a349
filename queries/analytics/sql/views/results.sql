-- One row for each run and question.
SELECT
    l.run, l.row_key, l.query_id, l.position, l.snapshot_id, o.query, l.asked_at, l.repo,
    l.conversation_id, l."user", o.current_file, o.language,
    o.domain, o.intent, o.sub_intent, o.confidence, o.keyword_hints, o.path_scope, o.layers,
    o.conversation_mode, o.role, o.selected_agent, o.priority_score,
    o.verdict, o.failure_reasons, o.missing, o.support, answer.text AS answer, o.answer_source,
    l.expected_sub_intent, l.expected_role, l.expected_paths, l.extra,
    l.logged_answer, l.feedback, l.expected_verdict, o.p_right, l.repo_source, l.wrong_paths
FROM internal.labelled_rows AS l
JOIN internal.outcomes AS o USING (outcome_id)
LEFT JOIN internal.texts AS answer ON answer.text_id = o.answer_id
