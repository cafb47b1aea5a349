-- One row for each result and layer that was read for it.
SELECT run, row_key, query_id, unnest(layers, recursive := true)
FROM (
    SELECT *, json_transform(report -> 'layers', '[{"layer": "VARCHAR", "hits": "INTEGER"}]') AS layers
    FROM diagnostics
)
