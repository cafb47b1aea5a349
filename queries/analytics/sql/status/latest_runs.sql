SELECT
    run, status, strftime(finished_at, '%Y-%m-%d %H:%M') AS "finished (UTC)", questions, rejected,
    skipped, log
FROM runs
ORDER BY finished_at DESC
LIMIT 10
