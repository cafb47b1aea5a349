-- One row for each run, role and reason for which the coordinator took questions over.
SELECT
    run, role, fallback_reason,
    count(*) AS fallbacks,
    (sum(count(*)) OVER (PARTITION BY run, role))::BIGINT AS role_questions,
    round(fallbacks / role_questions, 3) AS share
FROM assignments
GROUP BY run, role, fallback_reason
QUALIFY fallback_reason IS NOT NULL
ORDER BY run, fallbacks DESC, role, fallback_reason
