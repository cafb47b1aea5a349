-- One row for each run and asked-about symbol that no document mentions or no test reliably covers.
-- A symbol is judged in the snapshot that last answered about it, not in today's code.
WITH asked AS (
    SELECT
        r.run, r.repo, e.symbol_id,
        count(DISTINCT r.row_key) AS times_asked,
        arg_max(r.snapshot_id, r.position) AS snapshot_id
    FROM results AS r
    JOIN evidence AS e USING (run, row_key)
    WHERE e.part = 'definition'
    GROUP BY ALL
),
totals AS (
    SELECT run, repo, count(*) AS questions FROM results GROUP BY ALL
),
documented AS (
    SELECT m.snapshot_id, m.symbol_id, count(*) AS doc_mentions
    FROM history.d6_doc_code_links AS m
    JOIN history.d1_document_catalog AS d USING (snapshot_id, path)
    WHERE d.kind <> 'changelog'
    GROUP BY ALL
),
tested AS (
    SELECT snapshot_id, symbol_id, count(DISTINCT test_id) AS reliable_tests
    FROM history.c5_test_mappings
    WHERE score >= {reliable}
    GROUP BY ALL
)
SELECT
    run, repo, s.qualified_name AS symbol, s.kind, s.path, s.line, times_asked, questions,
    round(times_asked / questions, 4) AS share,
    s.doc IS NOT NULL AS has_docstring,
    coalesce(documented.doc_mentions, 0) AS doc_mentions,
    coalesce(tested.reliable_tests, 0) AS reliable_tests,
    concat_ws(
        ' and ',
        CASE WHEN documented.doc_mentions IS NULL THEN 'docs' END,
        CASE WHEN tested.reliable_tests IS NULL THEN 'tests' END
    ) AS lacks
FROM asked
JOIN totals USING (run, repo)
JOIN history.c1_symbol_catalog AS s USING (repo, snapshot_id, symbol_id)
LEFT JOIN documented USING (snapshot_id, symbol_id)
LEFT JOIN tested USING (snapshot_id, symbol_id)
WHERE NOT s.is_test AND (documented.doc_mentions IS NULL OR tested.reliable_tests IS NULL)
ORDER BY run, times_asked DESC, repo, symbol, s.path, s.line
