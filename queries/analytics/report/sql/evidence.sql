SELECT
    row_key, repo, layer, part, path, start_line, end_line, title, text,
    count(*) OVER (PARTITION BY row_key) AS items_in_all
FROM evidence
WHERE run = $run AND row_key IN (SELECT unnest($keys::VARCHAR[]))
QUALIFY rank <= $limit
ORDER BY row_key, rank
