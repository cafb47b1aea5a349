-- One row for each result: its assignment as a RoleRoutingResult, in JSON.
SELECT
    run, row_key, query_id,
    to_json({
        role: role,
        selected_agent: selected_agent,
        priority_score: priority_score,
        alternative_agents: [
            {agent_id: other.agent_id, priority_score: other.priority_score}
            FOR other IN alternative_agents
        ]
    }) AS result
FROM assignments
