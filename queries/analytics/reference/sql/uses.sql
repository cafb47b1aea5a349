-- The first place where each symbol of the product calls or extends another.
SELECT r.target_id, r.kind, r.source_id, r.path, min(r.line) AS line
FROM c2_symbol_relations AS r
JOIN files AS f USING (repo, path)
WHERE repo = $repo AND r.kind IN ('calls', 'inherits') AND r.target_id <> r.source_id AND NOT f.is_test
GROUP BY ALL
ORDER BY r.path, line, r.source_id, r.target_id, r.kind
