SELECT
    min(asked_at) AS first,
    max(asked_at) AS last,
    count(*) - count(asked_at) AS undated,
    coalesce(list(DISTINCT repo ORDER BY repo) FILTER (repo NOT NULL), []) AS repos
FROM internal.log_rows
WHERE run = $run
