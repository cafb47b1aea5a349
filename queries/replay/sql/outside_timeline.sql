SELECT count(*) FILTER (asked_at IS NULL), count(*) FILTER (asked_at < first.since)
FROM placed
JOIN (SELECT repo, min(since) AS since FROM timeline GROUP BY repo) AS first USING (repo)
