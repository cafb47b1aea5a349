-- One row for each run and kind of label: verdict, sub_intent, role, paths or wrong_paths.
SELECT
    run, label,
    count(*) AS labelled,
    count(*) FILTER (is_right) AS correct,
    correct / labelled AS accuracy
FROM label_checks
GROUP BY run, label
ORDER BY run, list_position(['verdict', 'sub_intent', 'role', 'paths', 'wrong_paths'], label)
