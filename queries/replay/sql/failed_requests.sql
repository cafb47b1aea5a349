SELECT count(*) FILTER (NOT success), count(*), mode(error ORDER BY error)
FROM model_requests
WHERE run = $run
