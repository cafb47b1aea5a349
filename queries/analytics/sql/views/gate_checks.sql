-- One row for each result and check that the gate made.
SELECT run, row_key, query_id, unnest(checks, recursive := true)
FROM (
    SELECT *, json_transform(
        report -> '$.gate.checks',
        '[{"name": "VARCHAR", "passed": "BOOLEAN", "detail": "VARCHAR"}]'
    ) AS checks
    FROM diagnostics
)
