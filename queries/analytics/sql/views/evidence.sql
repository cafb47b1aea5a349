-- One row for each item behind a result, with the text that it cited at the time.
SELECT
    l.run, l.row_key, l.query_id, e.rank, e.layer, e.part, e.path, e.start_line, e.end_line,
    cited.text, e.symbol_id, e.title, e.score, e.ranked_by,
    coalesce(e.repo, l.repo) AS repo, coalesce(e.snapshot_id, l.snapshot_id) AS snapshot_id,
    map(string_split(e.feature_names, ','), e.feature_values) AS features
FROM internal.log_rows AS l
JOIN internal.outcomes AS o USING (outcome_id)
JOIN internal.evidence_lists AS e USING (evidence_id)
LEFT JOIN internal.texts AS cited USING (text_id)
