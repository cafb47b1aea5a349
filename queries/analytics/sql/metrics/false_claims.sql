-- One row for each run and false claim, the most repeated first, with what the code has instead.
SELECT
    run, status, kind, text, count(*) AS answers, detail, repo, path, line,
    min(query_id) AS example_id
FROM claims
WHERE is_false
GROUP BY ALL
ORDER BY run, answers DESC, text, detail
