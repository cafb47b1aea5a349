SELECT outcome_id, layer, part, path, start_line, end_line, title, text, total
FROM (
    SELECT *, count(*) OVER (PARTITION BY outcome_id) AS total
    FROM sampled
    JOIN internal.outcomes USING (outcome_id)
    JOIN internal.evidence_lists USING (evidence_id)
    QUALIFY rank <= $limit
)
JOIN internal.texts USING (text_id)
ORDER BY outcome_id, rank
