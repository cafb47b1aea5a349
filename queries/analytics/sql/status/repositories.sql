SELECT
    repo,
    left(commit, 10) AS commit,
    strftime(indexed_at, '%Y-%m-%d %H:%M') AS "changed (UTC)",
    format('{}d {}h ago', hours // 24, hours % 24) AS age,
    files,
    (SELECT count(*) FROM snapshots AS s WHERE s.repo = r.repo) AS snapshots,
    source
FROM (SELECT *, date_sub('hour', indexed_at, $now) AS hours FROM repositories) AS r
ORDER BY repo
