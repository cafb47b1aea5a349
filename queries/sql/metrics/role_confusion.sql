-- One row for each run, expected role and role given.
SELECT
    run, expected_role, role,
    count(*) AS questions,
    (sum(count(*)) OVER (PARTITION BY run, expected_role))::BIGINT AS labelled,
    round(questions / labelled, 3) AS share
FROM results
WHERE expected_role IS NOT NULL
GROUP BY run, expected_role, role
ORDER BY run, expected_role, questions DESC, role
