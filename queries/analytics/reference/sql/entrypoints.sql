-- The product's ways in. One route with several methods and one handler is one row.
SELECT
    min(e.entrypoint_id),
    e.kind,
    coalesce(string_agg(DISTINCT e.method, ', ' ORDER BY e.method), '') AS methods,
    e.route, e.route_complete, e.symbol_id, e.framework, e.path, min(e.line) AS line,
    list(e.entrypoint_id ORDER BY e.entrypoint_id)
FROM c3_entrypoints AS e
JOIN files AS f USING (repo, path)
WHERE repo = $repo AND NOT f.is_test
GROUP BY e.kind, e.route, e.route_complete, e.symbol_id, e.framework, e.path
ORDER BY e.kind, e.route, methods, e.path, line, e.symbol_id
