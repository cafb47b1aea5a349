-- One row for each run, provider and fault, out of the run's distinct requests.
WITH totals AS (
    SELECT run, count(DISTINCT prompt_id) AS requests_total FROM internal.model_calls GROUP BY run
),
failures AS (
    SELECT run, prompt_id, unnest(failures, recursive := true) FROM internal.model_calls
)
SELECT
    run, provider, model, fault,
    count(DISTINCT prompt_id) AS requests,
    count(DISTINCT prompt_id) FILTER (resting) AS passed_over,
    requests_total,
    min(detail) AS example
FROM failures
JOIN totals USING (run)
GROUP BY ALL
ORDER BY run, requests DESC, provider, model, fault
