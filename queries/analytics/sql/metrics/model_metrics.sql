-- One row for each run that used models. A request is a distinct prompt; shares are of successes.
WITH requests AS (
    SELECT
        *,
        count(DISTINCT position) OVER (PARTITION BY run) AS questions
    FROM internal.model_calls
    WINDOW prompt AS (PARTITION BY run, prompt_id)
    -- A prompt that recurs is counted as it fared when it was answered and paid for.
    QUALIFY row_number() OVER (prompt ORDER BY success DESC, paid_tokens DESC, position) = 1
)
SELECT
    run,
    any_value(questions) AS questions,
    count(*) AS requests_total,
    count(*) FILTER (success) AS requests_success,
    count(*) FILTER (fallback) AS requests_fallback,
    count(*) FILTER (NOT success) AS requests_failed,
    count(*) FILTER (success AND cached) AS requests_cached,
    round(avg(response_time_s) FILTER (success), 3) AS average_response_time,
    round(quantile_disc(response_time_s, 0.95) FILTER (success), 3) AS p95_response_time,
    round(avg(confidence), 3) AS confidence_score,
    sum(prompt_tokens)::BIGINT AS prompt_tokens,
    sum(completion_tokens)::BIGINT AS completion_tokens,
    sum(paid_tokens)::BIGINT AS paid_tokens,
    round(avg(structure_kept::INTEGER) FILTER (success), 3) AS structure_kept_share,
    round(avg(grounded::INTEGER) FILTER (success), 3) AS grounded_share,
    round(avg(shown::INTEGER) FILTER (success), 3) AS shown_share
FROM requests
GROUP BY run
ORDER BY run
