-- One row for each run and agent: the team as it stood at the time.
SELECT
    run,
    unnest(from_json(agents, '[{
        "name": "VARCHAR", "display_name": "VARCHAR", "uid": "VARCHAR", "role": "VARCHAR",
        "capabilities": ["VARCHAR"], "available": "BOOLEAN", "load": "DOUBLE",
        "labels": "MAP(VARCHAR, VARCHAR)", "tools": ["VARCHAR"], "version": "VARCHAR",
        "status": "VARCHAR", "about": "VARCHAR"
    }]'), max_depth := 2)
FROM internal.runs
