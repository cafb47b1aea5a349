-- One row for each pair of runs and question that both hold; run_a '(log)' is run_b's own log.
-- Filter on run_a and run_b, and only those two are read. NULL means "not decided on that side".
SELECT
    a.run AS run_a, b.run AS run_b, b.row_key, b.query_id, b.position, b.query,
    a.intent AS intent_a, b.intent AS intent_b,
    a.sub_intent AS sub_intent_a, b.sub_intent AS sub_intent_b,
    a.role AS role_a, b.role AS role_b,
    a.agent AS agent_a, b.agent AS agent_b,
    a.verdict AS verdict_a, b.verdict AS verdict_b,
    a.top_path || ':' || a.top_line AS top_evidence_a,
    b.top_path || ':' || b.top_line AS top_evidence_b,
    -- Code that only moved down its file, or was edited in place, is still the same evidence.
    CASE WHEN a.verdict IS NOT NULL AND b.verdict IS NOT NULL THEN
        a.top_path IS DISTINCT FROM b.top_path
        OR coalesce(a.top_line <> b.top_line AND a.top_text_id <> b.top_text_id, false)
    END AS top_evidence_changed,
    -- Both sides answer to one label, the later, so that relabelling is no change in accuracy.
    coalesce(b.expected_sub_intent, a.expected_sub_intent) AS expected_sub_intent,
    coalesce(b.expected_role, a.expected_role) AS expected_role,
    coalesce(b.expected_paths, a.expected_paths) AS expected_paths,
    CASE WHEN a.verdict IS NOT NULL THEN coalesce(a.top_paths, []) END AS top_paths_a,
    CASE WHEN b.verdict IS NOT NULL THEN coalesce(b.top_paths, []) END AS top_paths_b
FROM decisions AS a
JOIN decisions AS b USING (row_key)
UNION ALL
SELECT
    '(log)', b.run, b.row_key, b.query_id, b.position, b.query,
    a.intent, b.intent, a.sub_intent, b.sub_intent, a.role, b.role, a.agent, b.agent,
    a.verdict, b.verdict, a.top_path, b.top_path,
    CASE WHEN a.top_path IS NOT NULL AND b.verdict IS NOT NULL THEN
        a.top_path IS DISTINCT FROM b.top_path
    END,
    b.expected_sub_intent, b.expected_role, b.expected_paths,
    -- A log names one file, so the run is held to its first too.
    CASE WHEN a.top_path IS NOT NULL THEN [a.top_path] END,
    CASE WHEN b.verdict IS NOT NULL THEN coalesce(b.top_paths[:1], []) END
FROM logged_decisions AS a
JOIN decisions AS b USING (run, row_key)
