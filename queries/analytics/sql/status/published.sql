-- When each repository and each replay schedule last changed the warehouse.
SELECT 'repository' AS job, repo AS name, indexed_at AS published_at FROM repositories
UNION ALL
SELECT 'schedule', schedule, max(finished_at)
FROM runs
WHERE schedule IS NOT NULL AND status = 'finished'
GROUP BY schedule
