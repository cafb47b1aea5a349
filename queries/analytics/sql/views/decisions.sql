-- One row for each result: the decisions on which runs are compared, and the log's labels.
WITH cited_files AS (
    SELECT evidence_id, path, min(rank) AS rank FROM internal.evidence_lists GROUP BY ALL
),
-- A window spills to disk, which an aggregate that builds lists cannot.
top_files AS (
    SELECT evidence_id, [path, lead(path, 1) OVER ranking, lead(path, 2) OVER ranking] AS top_paths
    FROM cited_files
    WINDOW ranking AS (PARTITION BY evidence_id ORDER BY rank)
    QUALIFY rank = 1
)
SELECT
    l.run, l.row_key, l.query_id, l.position, o.query,
    o.intent, o.sub_intent, o.role, o.selected_agent AS agent, o.verdict,
    top.path AS top_path, top.start_line AS top_line, top.text_id AS top_text_id,
    [file FOR file IN top_paths IF file IS NOT NULL] AS top_paths,
    upper(l.expected_sub_intent) AS expected_sub_intent,
    lower(l.expected_role) AS expected_role,
    CASE WHEN len(l.expected_paths) > 0 THEN l.expected_paths END AS expected_paths
FROM internal.labelled_rows AS l
JOIN internal.outcomes AS o USING (outcome_id)
LEFT JOIN top_files USING (evidence_id)
LEFT JOIN internal.evidence_lists AS top ON top.evidence_id = o.evidence_id AND top.rank = 1
