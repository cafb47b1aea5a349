SELECT DISTINCT unnest(json_keys(extra)) AS name
FROM internal.log_rows
WHERE run = $run
ORDER BY name
LIMIT $limit
