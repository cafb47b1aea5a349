SELECT count(*) FILTER (NOT success), count(*), mode(error ORDER BY error)
FROM internal.model_calls
WHERE run = ?
