-- One row for each coordinator's report: on an idea, or on a question with several parts.
SELECT
    l.run, l.row_key, l.query_id, o.query, o.verdict,
    -- DuckDB may filter on these before the join, when the texts still include answers and code.
    unnest(from_json(TRY_CAST(analysis.text AS JSON), '{
        "kind": "VARCHAR",
        "summary": "VARCHAR",
        "key_aspects": ["VARCHAR"],
        "recommendations": ["VARCHAR"],
        "agents_involved": ["VARCHAR"],
        "confidence": "DOUBLE",
        "clarifying_questions": ["VARCHAR"],
        "earlier_ideas": ["VARCHAR"],
        "parts": [{
            "agent": "VARCHAR", "display_name": "VARCHAR", "role": "VARCHAR", "task": "VARCHAR",
            "sub_intent": "VARCHAR", "status": "VARCHAR", "verdict": "VARCHAR",
            "evidence": ["VARCHAR"], "answer": "VARCHAR", "fallback_reason": "VARCHAR"
        }]
    }'))
FROM internal.log_rows AS l
JOIN internal.outcomes AS o USING (outcome_id)
JOIN internal.texts AS analysis ON analysis.text_id = o.analysis_id
