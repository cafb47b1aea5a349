-- One row for each run and sub-intent: its share of the run's questions.
SELECT
    run, domain, intent, sub_intent,
    count(*) AS questions,
    (sum(count(*)) OVER (PARTITION BY run))::BIGINT AS run_questions,
    questions / run_questions AS share
FROM results
GROUP BY run, domain, intent, sub_intent
ORDER BY run, questions DESC, sub_intent
