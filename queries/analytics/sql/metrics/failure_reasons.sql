-- One row for each run and failure reason. A question may have several.
SELECT
    run, reason, count(*) AS questions, r.questions AS run_questions,
    count(*) / r.questions AS share
FROM (SELECT run, unnest(failure_reasons) AS reason FROM results)
JOIN runs AS r USING (run)
GROUP BY run, reason, r.questions
ORDER BY run, count(*) DESC, reason
