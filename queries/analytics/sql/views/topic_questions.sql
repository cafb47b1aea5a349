-- One row for each question that was answered or rated, with its topic: a group of paraphrases.
SELECT
    l.run, l.topic, l.row_key, l.query_id, l.position, o.query, l.repo, l."user", l.feedback,
    o.verdict, coalesce(a.false_claims, 0) AS false_claims
FROM internal.log_rows AS l
JOIN internal.outcomes AS o USING (outcome_id)
LEFT JOIN audited_answers AS a ON a.run = l.run AND a.row_key = l.row_key
WHERE l.topic IS NOT NULL AND o.sub_intent NOT IN ('ROLL_CALL', 'CHATTER')
