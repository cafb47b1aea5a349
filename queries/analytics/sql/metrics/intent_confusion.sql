-- One row for each run, expected sub-intent and the sub-intent that the router chose.
SELECT
    run, expected, actual,
    count(*) AS questions,
    (sum(count(*)) OVER (PARTITION BY run, expected))::BIGINT AS labelled,
    questions / labelled AS share
FROM label_checks
WHERE label = 'sub_intent'
GROUP BY run, expected, actual
ORDER BY run, expected, questions DESC, actual
