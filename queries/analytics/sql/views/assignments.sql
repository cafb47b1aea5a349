-- One row for each result: how its role and its agent were chosen.
SELECT
    l.run, l.row_key, l.query_id, o.sub_intent, o.role,
    a.role_source, a.role_scores, a.unknown_log_role,
    o.selected_agent, o.priority_score, a.selected_by, a.capability_missed, a.fallback_reason,
    a.alternative_agents,
    a.addressee.written AS addressee,
    a.addressee.status AS addressee_status,
    a.addressee.agents AS addressee_agents
FROM internal.log_rows AS l
JOIN internal.outcomes AS o USING (outcome_id)
JOIN (
    -- Many rows share an assignment, so each is parsed once, before the join. A filter on its
    -- fields may run even earlier, on texts that are no JSON.
    SELECT text_id, unnest(from_json(TRY_CAST(text AS JSON), '{
        "role_source": "VARCHAR",
        "role_scores": "MAP(VARCHAR, DOUBLE)",
        "unknown_log_role": "VARCHAR",
        "selected_by": "VARCHAR",
        "capability_missed": "BOOLEAN",
        "fallback_reason": "VARCHAR",
        "alternative_agents": [
            {"agent_id": "VARCHAR", "priority_score": "DOUBLE", "available": "BOOLEAN"}
        ],
        "addressee": {"written": "VARCHAR", "status": "VARCHAR", "agents": ["VARCHAR"]}
    }'))
    FROM internal.texts
    WHERE text_id IN (SELECT assignment_id FROM internal.outcomes)
) AS a ON a.text_id = o.assignment_id
