-- One row for each request by which a model searched for a result's evidence, in their order.
WITH searches AS (
    SELECT
        text_id AS searches_id,
        -- The planner may parse before it filters, and most texts are not JSON.
        from_json(CASE WHEN json_valid(text) THEN text END, '[{
            "prompt_id": "VARCHAR", "provider": "VARCHAR", "model": "VARCHAR",
            "fallback": "BOOLEAN", "cached": "BOOLEAN", "response_time_s": "DOUBLE",
            "prompt_tokens": "BIGINT", "completion_tokens": "BIGINT", "paid_tokens": "BIGINT",
            "text": "VARCHAR",
            "failures": [{
                "provider": "VARCHAR", "model": "VARCHAR", "fault": "VARCHAR",
                "detail": "VARCHAR", "resting": "BOOLEAN"
            }],
            "error": "VARCHAR"
        }]') AS replies
    FROM internal.texts
    WHERE text_id IN (SELECT searches_id FROM internal.outcomes)
),
steps AS (
    SELECT searches_id, generate_subscripts(replies, 1) AS step, unnest(replies) AS reply
    FROM searches
)
SELECT
    l.run, l.row_key, l.query_id, l.position, o.query, s.step,
    s.reply.error IS NULL AS success, unnest(s.reply)
FROM internal.log_rows AS l
JOIN internal.outcomes AS o USING (outcome_id)
JOIN steps AS s USING (searches_id)
