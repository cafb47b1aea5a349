-- One row for each logged answer that was audited, with its claims counted.
WITH counted AS (
    SELECT
        run, row_key,
        count(*) FILTER (is_false OR status = 'supported') AS claims,
        count(*) FILTER (is_false) AS false_claims,
        count(*) FILTER (status = 'invented') AS invented,
        count(*) FILTER (status = 'misplaced') AS misplaced,
        count(*) FILTER (status = 'outdated') AS outdated,
        bool_or(kind = 'answer') AS too_long
    FROM claims
    GROUP BY ALL
)
SELECT
    l.run, l.row_key, l.query_id, l.position, o.query, l.asked_at, l.repo, o.sub_intent,
    l.extra ->> 'model' AS logged_model, l.feedback, o.verdict, l.topic,
    coalesce(c.claims, 0) AS claims,  -- those that could be decided
    coalesce(c.false_claims, 0) AS false_claims,
    coalesce(c.invented, 0) AS invented,
    coalesce(c.misplaced, 0) AS misplaced,
    coalesce(c.outdated, 0) AS outdated,
    coalesce(c.too_long, false) AS too_long,
    l.logged_answer
FROM internal.log_rows AS l
JOIN internal.outcomes AS o USING (outcome_id)
LEFT JOIN counted AS c ON c.run = l.run AND c.row_key = l.row_key
-- A run that only routes reads no index.
WHERE l.logged_answer IS NOT NULL AND o.verdict IS NOT NULL
