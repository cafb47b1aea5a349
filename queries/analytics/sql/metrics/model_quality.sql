-- One row for each run, model and sub-intent, over the distinct whole replies of that model.
WITH replies AS (
    SELECT DISTINCT ON (run, prompt_id) * FROM model_requests WHERE success ORDER BY position
)
SELECT
    run, provider, model, sub_intent,
    count(*) AS replies,
    round(avg(structure_kept::INTEGER), 3) AS structure_kept_share,
    round(avg(grounded::INTEGER), 3) AS grounded_share,
    round(avg(confidence), 3) AS confidence_score,
    round(avg(response_time_s), 3) AS average_response_time,
    round(quantile_disc(response_time_s, 0.95), 3) AS p95_response_time
FROM replies
GROUP BY ALL
ORDER BY run, provider, model, sub_intent
