-- One row for each run and kind of label: verdict, sub_intent, role or paths.
SELECT
    run, label,
    count(*) AS labelled,
    count(*) FILTER (is_right) AS correct,
    correct / labelled AS accuracy
FROM label_checks
GROUP BY run, label
ORDER BY run, label DESC
