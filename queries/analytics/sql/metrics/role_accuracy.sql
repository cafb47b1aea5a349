-- One row for each run and expected role: how many of its questions were given that role.
SELECT
    run,
    expected AS expected_role,
    count(*) AS labelled,
    count(*) FILTER (is_right) AS correct,
    round(correct / labelled, 3) AS accuracy
FROM label_checks
WHERE label = 'role'
GROUP BY run, expected
ORDER BY run, expected
