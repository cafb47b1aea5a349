-- The outcomes that the comparison counts as a loss or a gain, each with one row that it hit.
INSERT INTO moved
SELECT
    outcome_id,
    if(bool_or(lost), 'lost', 'gained'),
    first(position ORDER BY lost DESC, position)
FROM diff_scores
JOIN internal.log_rows USING (position)
WHERE run = $run AND (lost OR gained)
GROUP BY outcome_id
