-- A period is a date; in a log without times it is a slice of the log, numbered from 0.
WITH periods AS (
    SELECT period, verdict, failure_reasons, count(*) AS questions
    FROM (SELECT outcome_id, {period} AS period FROM internal.log_rows WHERE run = $run)
    JOIN asked USING (outcome_id)
    GROUP BY ALL
)
SELECT period, name, sum(questions)::BIGINT AS questions
FROM (SELECT *, unnest(['questions', verdict] || failure_reasons) AS name FROM periods)
WHERE period NOT NULL AND name NOT NULL
GROUP BY period, name
ORDER BY period, name
