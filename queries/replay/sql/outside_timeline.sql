SELECT
    count(*) FILTER (asked_at IS NULL),
    count(*) FILTER (asked_at < coalesce(first.since, (SELECT min(since) FROM timeline)))
FROM placed
LEFT JOIN (SELECT repo, min(since) AS since FROM timeline GROUP BY repo) AS first USING (repo)
