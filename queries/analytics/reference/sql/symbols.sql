-- Every definition, with whether its file is a test's.
SELECT
    s.symbol_id, s.name, s.qualified_name, s.kind, s.path, s.line, s.end_line, s.signature,
    coalesce(s.doc, ''), s.parent_id, f.is_test
FROM c1_symbol_catalog AS s
JOIN files AS f USING (repo, path)
WHERE repo = $repo
ORDER BY s.path, s.kind <> 'module', s.line, s.symbol_id
