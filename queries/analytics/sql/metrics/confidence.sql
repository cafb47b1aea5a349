-- One row for each run and sub-intent: how sure the router was.
SELECT
    run, sub_intent,
    count(*) AS questions,
    avg(confidence) AS mean,
    quantile_cont(confidence, 0.1) AS p10,
    median(confidence) AS median,
    count(*) FILTER (list_contains(failure_reasons, 'router_low_confidence')) AS too_low
FROM results
GROUP BY run, sub_intent
ORDER BY run, questions DESC, sub_intent
