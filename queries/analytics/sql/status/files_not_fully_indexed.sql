-- A reason's details, such as a syntax error's line, would make each file a group of its own.
SELECT
    repo, status, trim(regexp_extract(reason, '^[^:0-9]*')) AS reason, count(*) AS files,
    min(path) AS example
FROM files
WHERE status <> 'indexed'
GROUP BY ALL
ORDER BY repo, status DESC, count(*) DESC, 3
