-- One row for each agent's part in a coordinator's report.
SELECT
    run, row_key, query_id, kind,
    generate_subscripts(parts, 1) AS part,
    unnest(parts, max_depth := 2)
FROM analyses
