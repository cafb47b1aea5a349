-- One row for each link whose target is missing, beside its document's totals.
SELECT
    repo, source, line, target, anchor, kind,
    count(*) FILTER (WHERE broken) OVER document AS broken_in_document,
    count(*) OVER document AS links_in_document
FROM d5_doc_relations
WINDOW document AS (PARTITION BY repo, source)
QUALIFY broken
ORDER BY repo, source, line, target, anchor
