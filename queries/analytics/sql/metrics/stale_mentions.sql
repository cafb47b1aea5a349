-- One row for each mention of code that is gone, beside its document's totals.
SELECT
    repo, path, line, mention, kind,
    count(*) FILTER (WHERE status = 'stale') OVER document AS stale_in_document,
    count(*) OVER document AS mentions_in_document
FROM d6_doc_code_links
WINDOW document AS (PARTITION BY repo, path)
QUALIFY status = 'stale'
ORDER BY repo, path, line, mention
