-- One row for each run and expected role, and one with the role 'all', over the labelled questions.
SELECT
    run,
    coalesce(expected_role, 'all') AS expected_role,
    count(*) AS labelled,
    count(*) FILTER (role = expected_role) AS correct,
    round(correct / labelled, 3) AS accuracy
FROM results
WHERE expected_role IS NOT NULL
GROUP BY run, ROLLUP (results.expected_role)
ORDER BY run, results.expected_role NULLS FIRST
