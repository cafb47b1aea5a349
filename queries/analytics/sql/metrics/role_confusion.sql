-- One row for each run, expected role and role given.
SELECT
    run,
    expected AS expected_role,
    actual AS role,
    count(*) AS questions,
    (sum(count(*)) OVER (PARTITION BY run, expected))::BIGINT AS labelled,
    round(questions / labelled, 3) AS share
FROM label_checks
WHERE label = 'role'
GROUP BY run, expected, actual
ORDER BY run, expected, questions DESC, actual
