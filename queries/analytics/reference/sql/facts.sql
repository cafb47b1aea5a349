-- The first place where each symbol of the product does each thing.
SELECT c.symbol_id, c.kind, c.value, c.access, c.path, min(c.line) AS line
FROM c6_code_facts AS c
JOIN files AS f USING (repo, path)
WHERE repo = $repo AND NOT f.is_test
GROUP BY ALL
ORDER BY c.kind, c.value, c.path, line, c.access, c.symbol_id
