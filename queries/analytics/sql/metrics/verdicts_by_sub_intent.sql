-- One row for each run and sub-intent: how its questions fared at the gate.
SELECT
    run, sub_intent,
    count(*) AS questions,
    count(*) FILTER (verdict = 'sufficient') AS sufficient,
    count(*) FILTER (verdict = 'partial') AS partial,
    count(*) FILTER (verdict = 'insufficient') AS insufficient,
    sufficient / nullif(count(verdict), 0) AS sufficient_share
FROM results
GROUP BY run, sub_intent
ORDER BY run, questions DESC, sub_intent
