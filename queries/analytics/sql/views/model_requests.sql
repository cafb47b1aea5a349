-- One row for each result that was put to the models, with both its answers and the checks.
WITH replies AS (
    SELECT
        text_id AS reply_id,
        -- The planner may parse before it filters, and most texts are not JSON.
        unnest(from_json(CASE WHEN json_valid(text) THEN text END, '{
            "prompt_id": "VARCHAR", "provider": "VARCHAR", "model": "VARCHAR",
            "fallback": "BOOLEAN", "cached": "BOOLEAN", "response_time_s": "DOUBLE",
            "prompt_tokens": "BIGINT", "completion_tokens": "BIGINT", "paid_tokens": "BIGINT",
            "truncated": "BOOLEAN", "structure_kept": "BOOLEAN", "grounded": "BOOLEAN",
            "unknown_citations": ["VARCHAR"], "unknown_identifiers": ["VARCHAR"],
            "confidence": "DOUBLE", "shown": "BOOLEAN",
            "text": "VARCHAR", "extractive_answer": "VARCHAR",
            "failures": [{
                "provider": "VARCHAR", "model": "VARCHAR", "fault": "VARCHAR",
                "detail": "VARCHAR", "resting": "BOOLEAN"
            }],
            "error": "VARCHAR", "retry_suggestion": "VARCHAR"
        }'))
    FROM internal.texts
    WHERE text_id IN (SELECT reply_id FROM internal.outcomes)
)
SELECT
    l.run, l.row_key, l.query_id, l.position, o.query, o.sub_intent, o.verdict, o.answer_source,
    r.error IS NULL AS success,
    r.* EXCLUDE (reply_id) RENAME (text AS model_answer)
FROM internal.log_rows AS l
JOIN internal.outcomes AS o USING (outcome_id)
JOIN replies AS r USING (reply_id)
