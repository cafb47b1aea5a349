-- One row for each run and role: its share of the questions, and how the role was arrived at.
SELECT
    run, role,
    count(*) AS questions,
    (sum(count(*)) OVER (PARTITION BY run))::BIGINT AS of_questions,
    round(questions / of_questions, 3) AS share,
    count(*) FILTER (role_source = 'log') AS from_log,
    count(*) FILTER (role_source NOT IN ('log', 'default')) AS detected,
    count(*) FILTER (role_source = 'default') AS by_default
FROM assignments
GROUP BY run, role
ORDER BY run, questions DESC, role
