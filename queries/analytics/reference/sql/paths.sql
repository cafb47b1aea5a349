-- Each path from an entrypoint, with the effect that it ends in. Short ones come first.
SELECT
    entrypoint_id,
    list(symbol_id ORDER BY step) AS symbol_ids,
    last(effect ORDER BY step) AS last_effect,
    last(path ORDER BY step) AS last_path,
    last(line ORDER BY step) AS last_line
FROM c4_execution_paths
WHERE repo = $repo
GROUP BY entrypoint_id, path_id
ORDER BY len(symbol_ids), last_path, last_line, last_effect, symbol_ids, entrypoint_id
