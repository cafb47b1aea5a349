-- One row for each run and thing that went into it: router, setting, agent's trait or snapshot.
SELECT run, 'router' AS kind, 'version' AS name, router_version AS value FROM runs
UNION ALL
SELECT run, 'settings', 'route_only', route_only::VARCHAR FROM runs
UNION ALL
SELECT run, 'settings', replace(leaf.fullkey[3:], '"', ''), leaf.atom ->> '$'
FROM runs, json_tree(settings) AS leaf
WHERE leaf.type NOT IN ('OBJECT', 'ARRAY', 'NULL')
    -- Agents are told apart by name below, not by their place in a list.
    AND NOT starts_with(leaf.fullkey, '$.team.agents[')
    -- This follows the settings file about; a plug-in that changed shows in the router's version.
    AND leaf.key <> 'plugin_folder'
UNION ALL
SELECT
    run, 'agents', name,
    concat_ws(
        ', ', role, CASE WHEN NOT available THEN 'unavailable' END, 'load ' || load, display_name,
        array_to_string(capabilities, ' ')
    )
FROM run_agents
UNION ALL
SELECT run, 'snapshot', repo, string_agg(snapshot_id, ', ' ORDER BY snapshot_id)
FROM (SELECT DISTINCT run, repo, snapshot_id FROM internal.log_rows WHERE snapshot_id IS NOT NULL)
GROUP BY run, repo
